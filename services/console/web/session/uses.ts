import type { Entry } from '../../../../lib/core/timeline.ts';
import { limits } from '../../../../lib/state/limits.ts';
import { type Resource, request, useResource } from '../api.ts';
import { withQuery } from '../location.tsx';
import { sessionPath } from './audit.ts';
import type { Story } from './story.ts';

type Page = { timeline: Pick<Entry, 'seq' | 'restsOn'>[]; next?: string };

async function scan({ report }: Story, ids: string[], after: number): Promise<number[]> {
  const uses: number[] = [];
  const carriesOn = ({ restsOn = [] }: Page['timeline'][number]) =>
    restsOn.some(({ hypothesis, status }) => status === 'contradicted' && ids.includes(hypothesis));
  for (let cursor: string | undefined = `${after + 1}`; cursor; ) {
    const query = { tenant: report.tenant, cursor, limit: limits.pageItems };
    const page: Page = await request(withQuery(`${sessionPath(report.session)}/outline`, query));
    uses.push(...page.timeline.filter(carriesOn).map(({ seq }) => seq));
    cursor = page.next;
  }
  return uses;
}

/**
 * The positions of the actions after `after` that rested on one of the hypotheses while it stood
 * contradicted. Where the page holds only a part of the session, the server is asked for the rest.
 */
export function useUses(story: Story, ids: string[], after: number): Resource<number[]> {
  const lanes = ids.flatMap((id) => story.laneOf.get(id) ?? []);
  const isHeld = story.isLast && (story.steps[0]?.moment.seq ?? 0) <= after;
  const counts = lanes.map(({ hypothesis }) => hypothesis.persistence);
  const key = isHeld ? '' : JSON.stringify([story.report.session, ids, after, counts]);
  const scanned = useResource(key, async () => (key ? scan(story, ids, after) : []));
  if (!isHeld) return scanned;
  const seqs = lanes
    .flatMap(({ marks }) => marks)
    .flatMap(({ what, step }) => (what === 'persisted' ? step.moment.seq : []));
  return {
    ...scanned,
    data: [...new Set(seqs)].filter((seq) => seq > after).sort((a, b) => a - b),
  };
}
