import { english } from './en/grammar.ts';
import type { Grammar } from './grammar.ts';
import type { Sentence } from './sentences.ts';
import { isHan } from './work.ts';
import { chinese } from './zh/grammar.ts';

/** Chinese is full of English terms, so a fifth of its words in Han make a sentence Chinese. */
export function grammarOf({ words }: Sentence): Grammar {
  let han = 0;
  for (const word of words) if (isHan(word)) han += 1;
  return han * 5 >= words.length ? chinese : english;
}
