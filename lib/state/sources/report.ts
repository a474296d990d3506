import { isoTime } from '../../core/session.ts';
import { allTenants, type Token } from '../directory/tokens.ts';
import { limits } from '../limits.ts';
import type { Runtime } from '../runtime.ts';
import { type Ability, abilities } from './abilities.ts';
import type { Activity } from './sources.ts';

const mostFirst = (counts: [string, number][] = []) =>
  counts.map(([what, count]) => ({ what, count })).sort((a, b) => b.count - a.count);

/** Observers and people add to other senders' sessions, so nothing is missing from what they send. */
const reportsTurns = ({ role }: Token) => role !== 'observer' && role !== 'human';

function gapsOf({ understood, shown, remedies, lastMs }: Activity) {
  if (understood.length === 0) {
    const remedy = remedies.any ?? 'Mend what is listed as ignored.';
    return [{ lacking: 'anything that can be read', rules: 'No rule can work', remedy }];
  }
  return (Object.keys(abilities) as Ability[])
    .filter((ability) => (shown[ability] ?? 0) < lastMs - limits.sourceAbilityMs)
    .map((ability) => ({
      ...abilities[ability],
      remedy: remedies[ability] ?? remedies.any ?? abilities[ability].remedy,
    }));
}

/** Every token of a tenant, or of all, that can send: the latest to have sent first. */
export async function sourcesOf(runtime: Pick<Runtime, 'tokens' | 'sources'>, scope: string) {
  const tokens = (await runtime.tokens.list()).filter(
    ({ tenant, role, revokedAt }) =>
      (scope === allTenants || tenant === scope) && role !== 'reader' && !revokedAt,
  );
  const activities = await runtime.sources.of(tokens.map(({ id }) => id));
  return tokens
    .map((token, i) => ({ token, activity: activities[i] }))
    .filter(({ token, activity }) => activity || token.role !== 'human')
    .sort((a, b) => (b.activity?.lastMs ?? 0) - (a.activity?.lastMs ?? 0))
    .map(({ token, activity }) => ({
      token: token.id,
      tenant: token.tenant,
      name: token.name,
      role: token.role,
      agent: token.agent,
      lastSentAt: isoTime(activity?.lastMs ?? 0),
      understood: mostFirst(activity?.understood),
      ignored: mostFirst(activity?.ignored),
      gaps: activity && reportsTurns(token) ? gapsOf(activity) : [],
    }));
}

export type SourceReport = Awaited<ReturnType<typeof sourcesOf>>[number];
