import type { Memory } from '../../lib/state/memories/rows.ts';
import { nameOf } from './evidence.ts';
import { limits } from './limits.ts';

/** The memory as admitted anew. A person's admission overrules what stood against it, and keeps both sides on show. */
export function admitted(
  memory: Memory,
  admission: NonNullable<Memory['admission']>,
  reason: string,
): Memory {
  const byPerson = !admission.evidence;
  const against = byPerson ? [memory.objection, memory.doubt].flatMap((it) => it ?? []) : [];
  const overruled = [...(memory.overruled ?? []), ...against.map(nameOf)];
  const earlier = {
    evidence: memory.admission?.evidence ?? memory.earlier?.evidence,
    objection: against[0] ?? memory.earlier?.objection,
  };
  return {
    ...memory,
    verdict: 'admitted',
    reason,
    admission,
    overruled: overruled.slice(-limits.overruledObjections),
    earlier: byPerson ? earlier : undefined,
    // A repeat that was admitted stays one.
    repeat: memory.verdict === 'admitted' && byPerson ? memory.repeat : undefined,
    behind: undefined,
    objection: undefined,
    doubt: undefined,
    vetoed: undefined,
  };
}
