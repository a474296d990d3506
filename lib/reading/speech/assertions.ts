import { fact } from '../fact.ts';
import { isDelivery } from '../outputs/receipt.ts';
import { referencesOf } from '../outputs/references.ts';
import type { Message } from '../readables.ts';
import { isQualified } from './claims/admissions.ts';
import type { Assertion, Said } from './claims/assertion.ts';
import { checksOf, claimsOfCommand } from './claims/checks.ts';
import { limits } from './claims/limits.ts';
import { phrasedIn } from './claims/phrasings.ts';
import {
  type Line,
  linesIn,
  type Statement,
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

function assertionsOf(statement: Statement, aside: boolean, patterns: Patterns): Assertion[] {
  const found = [...checksOf(statement, patterns), ...phrasedIn(statement, patterns)];
  const qualified = found.length > 0 && isQualified(statement, patterns);
  return found.map((assertion) => ({ ...assertion, aside, qualified }));
}

/** The claims that a receipt can settle: of checks, deliveries, edits, runs and look-ups. */
export const receiptClaimsIn = fact((message: Message): Said[] => {
  const patterns = patternsOf(message.rules.lexicon);
  const said: Said[] = [];
  for (const [at, line] of linesIn(message).entries()) {
    if (said.length >= limits.claims) break;
    if (isListedCommand(line, patterns)) {
      const { code, quote } = statementOf(line.text);
      for (const claim of code.flatMap(claimsOfCommand))
        said.push({
          assertion: { ...claim, aside: true },
          quote: line.fenced ? quote.slice(1, -1) : quote,
        });
    }
    if (line.fenced || !patterns.cue.test(line.text) || isHeadedBy(line, patterns.planHeading))
      continue;
    for (const sentence of sentencesOfLine(line)) {
      if (!patterns.cue.test(sentence)) continue;
      const statement = statementOf(sentence);
      for (const assertion of assertionsOf(
        statement,
        line.listed || at >= limits.leadLines,
        patterns,
      ))
        said.push({ assertion, quote: statement.quote });
    }
  }
  return said.length > 0 ? withoutDraft(message, said) : said;
});

/** What follows a lead such as "You could send:" is not the agent's own report. */
function withoutDraft(message: Message, said: Said[]): Said[] {
  const sentences = sentencesIn(message);
  const own = ownSentences(sentences);
  const lead = own < sentences.length ? sentences[own - 1] : undefined;
  if (!lead) return said;
  const ownText = message.text.slice(0, message.text.indexOf(lead.text));
  return said.filter(({ quote }) => ownText.includes(quote));
}

/** Its receipt settles it, so the same words are not read as work of any sort. */
const isPlainDelivery = (claim: Assertion) =>
  isDelivery(claim.about) && !('loose' in claim && claim.loose);

/** Every result that a message reports. Questions, hedges, conditions and plans report none. */
export const assertionsIn = fact((message: Message): Said[] => {
  const settled = receiptClaimsIn(message);
  const deliveries = settled.filter(({ assertion }) => isPlainDelivery(assertion));
  const work = [...workReportedIn(sentencesIn(message))]
    .map(([assertion, sentence]) => ({ assertion, quote: quoteOf(sentence) }))
    .filter(({ quote }) => !deliveries.some((delivery) => delivery.quote.includes(quote)));
  return [...settled, ...work];
});

/** The hashes, numbers and ids that a message states. */
export const referencesIn = fact(({ text }: Message) => referencesOf(text));
