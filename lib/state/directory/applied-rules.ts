import type { RulesFile } from '../../core/rules/file.ts';
import { Rules } from '../../core/rules/rules.ts';
import type { Runtime } from '../runtime.ts';
import type { Directory } from './directory.ts';

export interface AppliedRules {
  file: RulesFile;
  at: string;
  /** For each partition of the event topic, its end just before the rules went onto it. */
  ends: number[];
}

/** Puts the rules on every partition, where they take effect, and in the directory, where they outlast retention. */
export async function applyRules(
  { log, directory, publisher }: Runtime,
  { file }: Rules,
): Promise<void> {
  const at = new Date().toISOString();
  const ends = (await log.bounds('events')).map(({ end }) => end);
  await publisher.command('', { type: 'rules.applied', at, rules: JSON.stringify(file) }, [
    ...ends.keys(),
  ]);
  await directory.put('rules', at, { file, at, ends } satisfies AppliedRules);
}

/** Every rules file that was applied, oldest first. */
export const rulesHistory = async (directory: Directory): Promise<AppliedRules[]> =>
  (await directory.all<AppliedRules>('rules')).sort((a, b) => a.at.localeCompare(b.at));

export const currentRules = async (directory: Directory): Promise<Rules> =>
  new Rules((await rulesHistory(directory)).at(-1)?.file);
