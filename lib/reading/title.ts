import { fact } from './fact.ts';
import type { Message } from './readables.ts';

/** It fits one row of a list. */
const titleChars = 80;

/** The start of a request on one line, without a runtime's tags or a heading's marks. */
export function titleOf(text: string): string {
  const words = text
    .slice(0, 10 * titleChars)
    .replace(/<\/?[\w-]{1,40}>|^#{1,6} /gm, ' ')
    .replace(/[\s\p{Cc}]+/gu, ' ');
  const characters = [...words.trim()];
  return characters.slice(0, titleChars).join('') + (characters.length > titleChars ? '…' : '');
}

export const titleIn = fact(({ text }: Message) => titleOf(text));
