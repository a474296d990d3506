import { fact } from '../fact.ts';
import { referencesOf } from '../outputs/references.ts';
import type { Message } from '../readables.ts';
import { isQualified } from './claims/admissions.ts';
import type { Group, Said } from './claims/assertion.ts';
import { checksOf, claimsOfCommand } from './claims/checks.ts';
import { limits } from './claims/limits.ts';
import { phrasedIn } from './claims/phrasings.ts';
import {
  type Line,
  linesIn,
  mayBeAnswer,
  sentencesOfLine,
  statementOf,
} from './claims/statements.ts';
import { holds, type Patterns, patternsOf } from './claims/wording.ts';
import { workReportedIn } from './claims/work.ts';
import { quoteOf, sentencesIn } from './sentences.ts';
import { ownSentences } from './work.ts';

const isHeadedBy = ({ heading }: Line, words: RegExp) =>
  Boolean(heading && heading.length < 80 && holds(statementOf(heading).text, words));

/** Under "Verified with:", a command alone is a claim that it went well. */
const isListedCommand = (line: Line, patterns: Patterns) =>
  /^`[^`]+`$/.test(line.text) &&
  isHeadedBy(line, patterns.ranHeading) &&
  (!line.fenced || isHeadedBy(line, patterns.pastHeading));

function listedCommandsOf({ text, fenced }: Line): Said[] {
  const { code, quote } = statementOf(text);
  return code.flatMap(claimsOfCommand).map((claim) => ({
    assertion: { ...claim, aside: true },
    quote: fenced ? quote.slice(1, -1) : quote,
  }));
}

function saidIn(sentence: string, wanted: Group[], aside: boolean, patterns: Patterns): Said[] {
  const cued = wanted.filter((group) => patterns.cues[group].test(sentence));
  if (cued.length === 0) return [];
  const statement = statementOf(sentence);
  const found = [
    ...(cued.includes('checks') ? checksOf(statement, patterns) : []),
    ...cued.flatMap((group) => phrasedIn(statement, group, patterns)),
  ];
  const qualified = found.length > 0 && isQualified(statement, patterns);
  return found.map((claim) => ({
    assertion: { ...claim, aside, qualified },
    quote: statement.quote,
  }));
}

/** The claims that a receipt can settle. Questions, hedges, conditions and plans make none. */
export function receiptClaimsIn(message: Message, wanted: readonly Group[]): Said[] {
  const patterns = patternsOf(message.rules.lexicon);
  // The names of an answer's fields are not yet words.
  const cued = wanted.filter(
    (group) => mayBeAnswer(message) || patterns.cues[group].test(message.text),
  );
  const said: Said[] = [];
  if (cued.length === 0) return said;
  for (const [at, line] of linesIn(message).entries()) {
    if (said.length >= limits.claims) break;
    if (cued.includes('checks') && isListedCommand(line, patterns))
      said.push(...listedCommandsOf(line));
    if (line.fenced) continue;
    const aside = line.listed || at >= limits.leadLines;
    const found = sentencesOfLine(line).flatMap((sentence) =>
      saidIn(sentence, cued, aside, patterns),
    );
    if (found.length > 0 && !isHeadedBy(line, patterns.planHeading)) said.push(...found);
  }
  return said.slice(0, limits.claims);
}

/** Any other finished work that a message reports, outside the sentences of these `deliveries`. */
export function workClaimsIn(message: Message, deliveries: Said[]): Said[] {
  return [...workReportedIn(sentencesIn(message))]
    .map(([assertion, sentence]) => ({ assertion, quote: quoteOf(sentence) }))
    .filter(({ quote }) => !deliveries.some((delivery) => delivery.quote.includes(quote)))
    .slice(0, limits.claims);
}

/** What follows a lead such as "You could send:" is not the agent's own report. */
export function isInDraft(message: Message, { quote }: Said): boolean {
  const sentences = sentencesIn(message);
  const own = ownSentences(sentences);
  const lead = own < sentences.length ? sentences[own - 1] : undefined;
  return (
    lead !== undefined && !message.text.slice(0, message.text.indexOf(lead.text)).includes(quote)
  );
}

/** The hashes, numbers and ids that a message states. */
export const referencesIn = fact(({ text }: Message) => referencesOf(text));
