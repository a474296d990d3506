import { Command } from 'commander';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import { type SourceReport, sourcesOf } from '../../lib/state/sources/report.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { plain, styled } from '../print/terminal.ts';

const listed = (counts: SourceReport['understood']) =>
  counts.map(({ what, count }) => `${plain(what)} (${count.toLocaleString('en')})`).join(', ');

function describe(source: SourceReport): string {
  const { token, tenant, name, role, lastSentAt, understood, ignored, gaps } = source;
  const lines = [`${styled('bold', plain(name))}  ${role} token ${token} of ${tenant}`];
  if (!lastSentAt) return `${lines[0]}\n  It has sent nothing.`;
  lines.push(`  Last sent   ${lastSentAt}`, `  Understood  ${listed(understood) || 'nothing'}`);
  if (ignored.length > 0) lines.push(`  Ignored     ${listed(ignored)}`);
  for (const { lacking, rules, remedy } of gaps) {
    lines.push(
      `  ${styled('yellow', 'Lacks')}       ${lacking}. ${rules}.`,
      `              ${plain(remedy)}`,
    );
  }
  return lines.join('\n');
}

export const sourcesCommand = () =>
  new Command('sources')
    .description('show what each token has sent, what was ignored, and which rules cannot work')
    .option('--tenant <name>', "only this tenant's tokens")
    .option('--json', 'one JSON line a token')
    .addOption(dataOption())
    .action(({ tenant = allTenants, json, data }) =>
      withRuntime({ data }, async (runtime) => {
        const sources = await sourcesOf(runtime, tenant);
        if (json) for (const source of sources) console.log(JSON.stringify(source));
        else if (sources.length > 0) console.log(sources.map(describe).join('\n\n'));
        else console.log('No token can send yet. "debtwatch token create" makes one.');
      }),
    );
