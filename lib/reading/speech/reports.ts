import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { grammarOf } from './languages.ts';
import { limits } from './limits.ts';
import { type Sentence, sentencesIn } from './sentences.ts';
import { ownSentences } from './work.ts';

/** In "Once you've merged it, I'll report back" the next move is the user's. */
const hangsOnUser = ({ words }: Sentence) =>
  words.some(
    ({ is }, at) =>
      is.request || ((is.condition || is.awaiting) && (is.you || words[at + 1]?.is.you)),
  );

/** The sentence in which an agent says that it will tell the user how some work came out. */
export const promisedReportIn = fact((message: Message): Sentence | undefined => {
  const sentences = sentencesIn(message);
  return sentences
    .slice(0, ownSentences(sentences))
    .slice(-limits.reportSentences)
    .findLast(
      (sentence) =>
        !sentence.question &&
        sentence.words.length <= limits.sentenceWords &&
        grammarOf(sentence).promisesReport(sentence) &&
        !hangsOnUser(sentence),
    );
});
