import type { AgentStanding } from '../../inbox.ts';
import { useCaller } from '../api.ts';
import { Link, parameters, withQuery } from '../location.tsx';
import { figure } from '../words.tsx';

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

function Trend({ counts, most }: { counts: number[]; most: number }) {
  const [earlier, later] = [
    sum(counts.slice(0, counts.length / 2)),
    sum(counts.slice(counts.length / 2)),
  ];
  const label = `${figure(later)} in the last 12 hours, ${figure(earlier)} in the 12 before`;
  return (
    <span class="trend" role="img" aria-label={label} title={label}>
      {counts.map((count, at) => (
        <span key={at} style={{ height: `${(100 * count) / most}%` }} />
      ))}
    </span>
  );
}

/** Which kinds of agent are worst. A name narrows the whole page to that agent. */
export function Agents({ agents }: { agents: AgentStanding[] }) {
  const spansTenants = useCaller().tenant === '*';
  const most = Math.max(1, ...agents.flatMap(({ trend }) => trend));
  if (agents.length === 0) return null;
  return (
    <section class="card" aria-label="Agents">
      <header>
        <h2>Agents, worst first</h2>
      </header>
      <table class="ranking">
        <thead>
          <tr>
            <th>Agent</th>
            <th>Critical</th>
            <th>Waiting</th>
            <th colSpan={2}>
              {parameters().severity ? 'In 24 h, any severity' : 'Recorded in 24 h'}
            </th>
          </tr>
        </thead>
        <tbody>
          {agents.map(({ tenant, agent, waiting, critical, trend }) => (
            <tr key={`${tenant}/${agent}`}>
              <th scope="row">
                <Link
                  href={withQuery('/console/', {
                    ...parameters(),
                    agent,
                    ...(spansTenants && { tenant }),
                  })}
                >
                  {agent}
                </Link>{' '}
                {spansTenants && <span class="muted">{tenant}</span>}
              </th>
              <td class={critical > 0 ? 'bad' : 'muted'}>{figure(critical)}</td>
              <td>{figure(waiting)}</td>
              <td>{figure(sum(trend))}</td>
              <td>
                <Trend counts={trend} most={most} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
