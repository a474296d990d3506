import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { retries as en } from './en/retries.ts';
import { sentencesIn } from './sentences.ts';
import { retries as zh } from './zh/retries.ts';

/** What a user says about trying again. */
export interface RetryStance {
  /** The user asks for another try, or says that something has been put right. */
  invites: boolean;
  /** The user rules out another try, and asks for none. */
  forbids: boolean;
  /** The clauses that deny nothing. To name a missing thing in one of them is to ask for it. */
  affirmed: string;
}

const fits = (what: keyof typeof en) => (clause: string) =>
  [en, zh].some((language) => language[what].test(clause));

export const retryStanceIn = fact((message: Message): RetryStance => {
  const clauses = sentencesIn(message).flatMap(({ clauses }) => clauses.map(({ text }) => text));
  const affirmed = clauses.filter((clause) => !fits('denies')(clause) && !fits('forbids')(clause));
  const invites = affirmed.some(fits('invites'));
  const forbids = !invites && clauses.some(fits('forbids'));
  return { invites, forbids, affirmed: forbids ? '' : affirmed.join('\n') };
});
