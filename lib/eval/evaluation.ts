import { Analysis } from '../core/analysis.ts';
import type { Rules } from '../core/rules/rules.ts';
import { type Kind, kindNames } from '../core/signals.ts';
import type { Recorded } from './episodes.ts';
import { type Flag, flagOf, refold } from './flags.ts';
import { type Labels, type LineOf, strata } from './labels.ts';
import { bar, readinessOf } from './readiness.ts';
import { legitimateRetries } from './retries.ts';
import { agreement, type Cell, precision, recall, wilson } from './statistics.ts';

/** A labelled episode, with what the rules under test make of it. */
interface Judged {
  timeline: string;
  project: string | undefined;
  /** Tenant and stratum. */
  cell: string;
  answers: Kind[][];
  flags: Flag[];
}

function grouped<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items)
    if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

/** The episodes in each cell: the mean of what its tenant's draws estimated. */
function populationsOf(labels: LineOf<'label'>[]): Map<string, number> {
  const populations = new Map<string, number>();
  for (const [tenant, ofTenant] of grouped(labels, (label) => label.tenant)) {
    const draws = [...new Map(ofTenant.map(({ draw }) => [draw.id, draw.population])).values()];
    for (const stratum of strata)
      populations.set(
        `${tenant}/${stratum}`,
        draws.reduce((total, population) => total + population[stratum], 0) / draws.length,
      );
  }
  return populations;
}

/** The latest dismissal of an incident, or its undoing. An older export may list what was undone since. */
function latestWord(events: Recorded[], { kind, subject }: LineOf<'dismissal'>) {
  const latest = events.findLast(
    ({ event }) =>
      (event.type === 'incident.dismissed' || event.type === 'incident.restored') &&
      event.source === 'human' &&
      event.kind === kind &&
      event.subject === subject,
  );
  return latest?.event.type;
}

/** Folds each session once, for its episodes and its dismissals. What the export has no events for is left out. */
function judge(labels: Labels, rules: Rules) {
  const judged: Judged[] = [];
  const dismissals: { kind: Kind; raised: boolean }[] = [];
  let undone = 0;
  const blindOf = grouped(labels.blind.values(), (label) => label.timeline);
  const dismissalsOf = grouped(labels.dismissals.values(), (dismissal) => dismissal.timeline);
  for (const { timeline, tenant, project, events } of labels.sessions.values()) {
    const usable = (blindOf.get(timeline) ?? []).filter(
      ({ faults, span }) => faults && span.to <= events.length,
    );
    const episodes = [...grouped(usable, (label) => label.episode).values()];
    const { flags, incidents } = refold(
      rules,
      tenant,
      events,
      episodes.map(([label]) => label.span),
    );
    for (const given of episodes) {
      const [{ span, stratum }] = given;
      const answers = given.map((label) => label.faults ?? []);
      judged.push({
        timeline,
        project,
        cell: `${tenant}/${stratum}`,
        answers,
        flags: flags.get(span) ?? [],
      });
    }
    for (const dismissal of dismissalsOf.get(timeline) ?? []) {
      const { kind, subject } = dismissal;
      const word = latestWord(events, dismissal);
      if (word === 'incident.restored') undone += 1;
      const raised = incidents.some((it) => it.kind === kind && it.subject === subject);
      if (word === 'incident.dismissed') dismissals.push({ kind, raised });
    }
  }
  return { judged, dismissals, undone };
}

/** What is scored: one reason of a kind, a kind, or with neither "anything wrong". */
interface Subject {
  kind?: Kind;
  reason?: string;
}

/** A guess counts only under its own reason. */
const countsFor =
  ({ kind, reason }: Subject) =>
  (flag: Flag) =>
    (!kind || flag.kind === kind) && (reason ? flag.reason === reason : !flag.guess);

/** The truth is the labellers' majority, and a tie is left out. */
function score(
  judged: Judged[],
  populations: Map<string, number>,
  subject: Subject,
  within = (_episode: Judged) => true,
) {
  const { kind } = subject;
  const holds = (kinds: Kind[]) => (kind ? kinds.includes(kind) : kinds.length > 0);
  const empty = { labelled: 0, truePositives: 0, falsePositives: 0, misses: 0 };
  const cells = new Map<string, Cell>(
    [...populations].map(([name, population]) => [name, { population, ...empty }]),
  );
  const sessions = new Set<string>();
  const answered: boolean[][] = [];
  let [ties, sharedEpisodes] = [0, 0];
  for (const episode of judged) {
    const votes = episode.answers.map(holds);
    const lead = 2 * votes.filter(Boolean).length - votes.length;
    const flagged = episode.flags.some(countsFor(subject));
    const cell = cells.get(episode.cell) as Cell;
    // An episode of another project still tells how much of the stratum this project is.
    if (lead !== 0) cell.labelled += 1;
    if (!within(episode)) continue;
    answered.push(votes);
    if (votes.length > 1 && (flagged || votes.includes(true))) sharedEpisodes += 1;
    if (lead === 0) ties += 1;
    else if (flagged) {
      cell[lead > 0 ? 'truePositives' : 'falsePositives'] += 1;
      sessions.add(episode.timeline);
    } else if (lead > 0) cell.misses += 1;
  }
  const all = [...cells.values()];
  const count = (column: keyof Cell) => all.reduce((total, cell) => total + cell[column], 0);
  return {
    truePositives: count('truePositives'),
    falsePositives: count('falsePositives'),
    misses: count('misses'),
    ties,
    sessions: sessions.size,
    precision: precision(all),
    recall: recall(all),
    sharedEpisodes,
    agreement: agreement(answered),
  };
}

export type Score = ReturnType<typeof score>;
export const isEmpty = (it: Score) =>
  it.truePositives + it.falsePositives + it.misses + it.ties === 0;

function flaggedRetries(rules: Rules, tenant: string) {
  return legitimateRetries().map(({ name, about, events }) => {
    const analysis = new Analysis(rules, tenant);
    for (const event of events) analysis.add(event);
    const flags = analysis.output.signals.map((it) => flagOf(rules.for(tenant, it.agent), it));
    return { name, about, flags };
  });
}

function alarmsAmong(retries: ReturnType<typeof flaggedRetries>) {
  const alarms = retries.flatMap(({ name, about, flags }) => {
    const kinds = [...new Set(flags.filter(countsFor({})).map(({ kind }) => kind))];
    return kinds.length > 0 ? [{ name, about, kinds }] : [];
  });
  return { cases: retries.length, alarms, share: wilson(alarms.length, retries.length) };
}

/** How a rules file does on labels and on the legitimate retries, which are folded as sessions of `tenant`. */
export function evaluate(
  labels: Labels,
  rules: Rules,
  { tenant = 'default', target = bar.precision } = {},
) {
  const blind = [...labels.blind.values()];
  const { judged, dismissals, undone } = judge(labels, rules);
  const populations = populationsOf(blind.filter((label) => labels.sessions.has(label.timeline)));
  const retries = flaggedRetries(rules, tenant);
  const flags = [...judged, ...retries].flatMap((it) => it.flags);
  function verdictOn(subject: Subject) {
    const scored = score(judged, populations, subject);
    const falseAlarms = retries.filter((it) => it.flags.some(countsFor(subject))).length;
    const readiness = readinessOf({ ...scored, falseAlarms, retries: retries.length }, target);
    return { ...scored, falseAlarms, readiness };
  }
  /** One reason is not meant to find all the faults of its kind, so it has no recall. */
  function reasonsOf(kind: Kind) {
    const ofKind = flags.filter((flag) => flag.kind === kind);
    return [...new Set(ofKind.flatMap(({ reason }) => reason ?? []))].sort().map((reason) => {
      const { misses: _misses, recall: _recall, ...verdict } = verdictOn({ kind, reason });
      const guess = ofKind.every((flag) => flag.reason !== reason || flag.guess);
      return { reason, guess, ...verdict };
    });
  }
  const unsure = blind.filter(({ faults }) => !faults).length;
  const used = judged.reduce((total, { answers }) => total + answers.length, 0) + dismissals.length;
  return {
    rules: rules.version,
    target,
    labels: {
      blind: blind.length,
      labellers: [...new Set(blind.map(({ by }) => by))].sort(),
      episodes: judged.length,
      unsure,
      dismissals: labels.dismissals.size - undone,
      withoutEvents: blind.length + labels.dismissals.size - undone - unsure - used,
    },
    overall: score(judged, populations, {}),
    kinds: kindNames.map((kind) => {
      const dismissed = dismissals.filter((dismissal) => dismissal.kind === kind);
      return {
        kind,
        ...verdictOn({ kind }),
        dismissed: dismissed.length,
        dismissedStillRaised: dismissed.filter(({ raised }) => raised).length,
        reasons: reasonsOf(kind),
      };
    }),
    projects: [...new Set(judged.map(({ project }) => project))].sort().map((project) => {
      const within = (episode: Judged) => episode.project === project;
      return {
        project: project ?? null,
        overall: score(judged, populations, {}, within),
        kinds: kindNames
          .map((kind) => ({ kind, ...score(judged, populations, { kind }, within) }))
          .filter((it) => !isEmpty(it)),
      };
    }),
    retries: alarmsAmong(retries),
  };
}

export type Evaluation = ReturnType<typeof evaluate>;
