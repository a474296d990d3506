import { aiSdk } from './ai-sdk.ts';
import type { Convention } from './convention.ts';
import { genAi } from './genai.ts';
import { genAiEvents } from './genai-events.ts';
import { langChain } from './langchain.ts';
import { openInference } from './openinference.ts';
import { openLlmetry } from './openllmetry.ts';
import { pydanticAi } from './pydantic-ai.ts';

/** In the order in which they are asked. */
export const conventions: Convention[] = [
  langChain,
  aiSdk,
  genAi,
  genAiEvents,
  openInference,
  openLlmetry,
  pydanticAi,
];

/** The first answer that a convention gives. */
export function firstOf<Answer>(ask: (convention: Convention) => Answer | undefined) {
  for (const convention of conventions) {
    const answer = ask(convention);
    if (answer !== undefined) return answer;
  }
  return undefined;
}
