import { Command } from 'commander';
import { stringify } from 'yaml';
import { applyRules, currentRules } from '../../lib/state/directory/applied-rules.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { readRules } from '../rules-file.ts';

export function rulesCommand(): Command {
  const command = new Command('rules').description("check, apply or show the fleet's rules");
  command
    .command('check <file>')
    .description('validate a rules file')
    .action(async (file: string) =>
      console.log(`${file} is valid. Its version is ${(await readRules(file)).version}.`),
    );
  command
    .command('apply <file>')
    .description('change the rules of a running fleet')
    .addOption(dataOption())
    .action(async (file: string, flags) => {
      const rules = await readRules(file);
      await withRuntime(flags, (runtime) => applyRules(runtime, rules));
      console.log(`Applied version ${rules.version}.`);
    });
  command
    .command('show')
    .description('print the rules that were applied last')
    .addOption(dataOption())
    .action((flags) =>
      withRuntime(flags, async ({ directory }) => {
        const rules = await currentRules(directory);
        process.stdout.write(`# ${rules.version}\n${stringify(rules.file)}`);
      }),
    );
  return command;
}
