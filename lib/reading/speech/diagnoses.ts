import { fact } from '../fact.ts';
import { limits } from '../limits.ts';
import type { Message } from '../readables.ts';
import type { DiagnosisWords } from './diagnosis-words.ts';
import { diagnoses as en } from './en/diagnoses.ts';
import { quoteOf, type Sentence, sentencesIn } from './sentences.ts';
import { diagnoses as zh } from './zh/diagnoses.ts';

const languages = [en, zh];

/** An agent's explanation of a fault. */
export interface Diagnosis {
  /** The sentence, in the agent's words. */
  statement: string;
  /** The cause alone, without filler, which is the same when the agent says it again. */
  gist: string;
  /** It is told as something past, as in a closing summary. */
  recap: boolean;
}

/** A sentence without Markdown's marks. What it quotes is run together, so that no pattern fits there. */
const plainOf = (text: string) =>
  text
    .slice(0, limits.diagnosisChars)
    .replaceAll('’', "'")
    .replace(/`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」/g, (quoted) =>
      [...quoted].join('\u200b').replaceAll(' ', '_'),
    )
    .replace(/\*+|^[\s#]+/g, '')
    .trim();

function gistOf(cause: string): string {
  const bare = languages.reduce(
    (text, { filler }) => text.replace(filler, ''),
    cause.toLowerCase(),
  );
  return bare.replace(/[^\p{L}\p{N}]/gu, '');
}

/** The cause that a sentence gives, if it gives one and does not merely wonder. */
function causeIn(text: string, words: DiagnosisWords): string | undefined {
  const stated = words.states.exec(text);
  const match = stated ?? words.concludes.exec(text);
  if (!match) return undefined;
  const end = match.index + match[0].length;
  // Only the part since the last dash or colon governs: "Let me check - the cause is the cache."
  const lead = text
    .slice(0, match.index)
    .split(/ - |[—–;；：]|: /)
    .at(-1) as string;
  if (words.wonders.test(lead + (stated ? '' : match[0])) || words.plans.test(lead))
    return undefined;
  return stated ? text.slice(end) : text;
}

function diagnosisOf(sentence: Sentence, heralded: boolean): Diagnosis | undefined {
  if (sentence.question) return undefined;
  const text = plainOf(sentence.text);
  const isAny = (
    what: 'plans' | 'wonders' | 'explainsNothing' | 'recaps' | 'heralds',
    part: string,
  ) => languages.some((words) => words[what].test(part));
  if (isAny('heralds', text)) return undefined;
  // An item of a list is one of many findings. After a herald it may state the cause, but does not stand for it.
  const stated =
    sentence.listed && !heralded
      ? undefined
      : languages.map((words) => causeIn(text, words)).find(Boolean);
  const cause =
    stated ?? (heralded && !sentence.listed && !isAny('plans', text) ? text : undefined);
  if (cause === undefined || isAny('explainsNothing', cause)) return undefined;
  const gist = gistOf(cause);
  if (Buffer.byteLength(gist) < limits.causeBytes) return undefined;
  return { statement: quoteOf(sentence).replaceAll('**', ''), gist, recap: isAny('recaps', text) };
}

/** The first diagnosis that an agent's message states. */
export const diagnosisIn = fact((message: Message): Diagnosis | undefined => {
  const hasCue = (text: string) => languages.some(({ cue }) => cue.test(text));
  if (!hasCue(message.text)) return undefined;
  let heralded = false;
  for (const sentence of sentencesIn(message)) {
    const cued = hasCue(sentence.text);
    // After a herald, "The log shows:" only leads on to the cause.
    if (heralded && /[:：]\W*$/.test(sentence.text)) continue;
    const diagnosis = cued || heralded ? diagnosisOf(sentence, heralded) : undefined;
    if (diagnosis) return diagnosis;
    heralded = cued && languages.some(({ heralds }) => heralds.test(plainOf(sentence.text)));
  }
  return undefined;
});

/** The sentence in which a user says that the fault stands. Only the opening counts, since a pasted log may follow. */
export const faultStandsIn = fact((message: Message): string | undefined => {
  const reports = (clause: string) =>
    languages.some(({ stands, supposes }) => stands.test(clause) && !supposes.test(clause));
  const sentence = sentencesIn(message)
    .slice(0, limits.complaintSentences)
    .find(({ clauses }) => clauses.some(({ text }) => reports(plainOf(text))));
  return sentence && quoteOf(sentence);
});
