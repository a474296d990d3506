import type { AgentTotals } from '../../fleet.ts';
import type { InboxTotals } from '../../inbox.ts';
import { counted, figure } from '../words.tsx';

interface Props {
  inbox: InboxTotals | undefined;
  /** Those of the chosen tenant and agent. */
  agents: AgentTotals[] | undefined;
  /** A filter is set that sums by agent cannot follow. */
  narrowed: boolean;
}

export function Tiles({ inbox, agents, narrowed }: Props) {
  const counts = (count: number | undefined) =>
    count === undefined ? '–' : `${figure(count)}${inbox?.atLeast ? '+' : ''}`;
  const sum = (column: 'persistence' | 'exposure') =>
    agents ? figure(agents.reduce((total, row) => total + row[column], 0)) : '–';
  const tiles = [
    {
      name: 'Needs attention',
      value: counts(inbox?.waiting),
      note:
        inbox && `${figure(inbox.critical)} critical, ${counted(inbox.notices, 'unseen notice')}`,
    },
    {
      name: 'Sessions affected',
      value: counts(inbox?.sessions),
      note: 'with something that needs attention',
    },
    {
      name: 'Persistence',
      value: sum('persistence'),
      note: 'actions after the evidence said no',
      byAgent: true,
    },
    {
      name: 'Exposure',
      value: sum('exposure'),
      note: 'actions on unverified hypotheses',
      byAgent: true,
    },
  ];
  return (
    <dl class="tiles">
      {tiles.map(({ name, value, note, byAgent }) => (
        <div key={name} class={byAgent && narrowed ? 'card muted' : 'card'}>
          <dt>{name}</dt>
          <dd class="figure">{value}</dd>
          <dd class="muted">
            {byAgent && narrowed ? 'not narrowed by kind, severity or search' : (note ?? '…')}
          </dd>
        </div>
      ))}
    </dl>
  );
}
