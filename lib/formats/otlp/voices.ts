// A trace also holds calls of a model that the user neither wrote nor saw, such as a router's.

import { markOf } from './content.ts';
import { limits } from './limits.ts';
import type { Span } from './span.ts';

/** One call of a model, with the outermost agent span and chain around it. */
export interface Exchange {
  span: Span;
  run?: Span;
  chain?: Span;
}

/** What a chain was given outranks any prompt that was made of it. */
export const promptOf = ({ span, run, chain }: Exchange): string | undefined =>
  chain ? chain.prompt : (run?.prompt ?? span.prompt);

/** Whether a program built this prompt around another one, or around a model's earlier reply. */
function quotes(exchange: Exchange, others: Exchange[]): boolean {
  const prompt = promptOf(exchange) ?? '';
  return others.some((other) => {
    const [asked, { reply = '', startMs }] = [promptOf(other), other.span];
    const isEarlier = startMs < exchange.span.startMs && reply.length >= limits.quotedReplyChars;
    return (
      (asked && asked !== prompt && prompt.includes(asked)) || (isEarlier && prompt.includes(reply))
    );
  });
}

/**
 * Finds the user's conversation among a strand's: the first that used a tool, or else the last.
 * `opener` is its first exchange. `asides` are the exchanges whose replies were not for the user.
 */
export function voicesOf<One extends Exchange>(exchanges: One[], acts: (one: One) => boolean) {
  const firsts = new Map(exchanges.toReversed().map((one) => [one.span.thread, one]));
  const threads = exchanges.filter((one) => firsts.get(one.span.thread) === one);
  const acting = new Set(exchanges.filter(acts).map(({ span }) => span.thread));
  const compared = threads.slice(0, limits.comparedThreads);
  const own = compared.filter((one) => !quotes(one, compared));
  const opener = own.find(({ span }) => acting.has(span.thread)) ?? own.at(-1) ?? threads[0];
  const start = opener ? exchanges.indexOf(opener) : 0;
  const asides = exchanges.filter((one, n) => {
    const { span, chain } = one;
    if (acts(one)) return false;
    if (chain?.kept && span.reply) return !chain.kept.includes(markOf(span.reply));
    return n < start && !acting.has(span.thread);
  });
  return { opener, asides: new Set(asides) };
}
