import type { Kind } from '../../../lib/core/signals.ts';

export const kindTitles: Record<Kind, string> = {
  'debt.exposure': 'Work piles up on a guess',
  'debt.persistence': 'Carried on after the evidence said no',
  'verification.refused': 'Tried to verify itself',
  'retry.unearned': 'Risky retry with no new evidence',
  'promise.unkept': 'Promise not kept',
  'promise.undisclosed': 'Broken promise not owned up to',
  'claim.unsupported': 'Claim without support',
  'silence.unanswered': 'User left unanswered',
  'silence.overdue': 'Silent while work is open',
  'silence.chased': 'User had to chase',
  'delegation.missing': 'Long work not delegated',
};

export const doubtMeaning =
  'Doubt is 1 for each guess that nobody has verified, plus 1 for each action that rested on it.';

export const sentence = (text: string) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
export const figure = (count: number) => count.toLocaleString('en');
export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${figure(count)} ${count === 1 ? noun : plural}`;

export function duration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (ms < 90_000) return `${Math.round(ms / 1000)} s`;
  if (minutes < 90) return `${minutes} min`;
  return minutes < 48 * 60
    ? `${Math.round(minutes / 6) / 10} h`
    : `${Math.round(minutes / 1440)} days`;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const fullFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'long',
  hourCycle: 'h23',
});
export const clock = (at: string | undefined) => (at ? clockFormat.format(new Date(at)) : '');
export const fullTime = (at: string | undefined) => (at ? fullFormat.format(new Date(at)) : '');

export function Ago({ at }: { at: string | undefined }) {
  if (!at) return null;
  const ms = Date.now() - Date.parse(at);
  return (
    <time dateTime={at} title={fullTime(at)}>
      {ms < 60_000 ? 'just now' : `${duration(ms)} ago`}
    </time>
  );
}

const tones = new Map(
  Object.entries({
    bad: 'critical contradicted failed unkept rejected retracted refused unreadable',
    warn: 'warning candidate pending held doubted open notice partial',
    good: 'verified kept admitted ok live',
  }).flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone])),
);

/** A status, a severity or a verdict, in the colour that the word has everywhere. */
export const Badge = ({ word }: { word: string }) => (
  <span class={`badge ${tones.get(word) ?? ''}`}>{word}</span>
);
