import { readFile } from 'node:fs/promises';
import { Rules } from '../lib/core/rules/rules.ts';

/** The rules in a file, or without one the defaults. */
export async function readRules(path: string | undefined): Promise<Rules> {
  if (path === undefined) return new Rules();
  const text = await readFile(path, 'utf8');
  // Loaded here, so that a run without a rules file does not wait for the YAML parser.
  const { parseRules } = await import('../lib/core/rules/file.ts');
  try {
    return new Rules(parseRules(text));
  } catch (error) {
    throw new Error(`${path} is not a valid rules file:\n${(error as Error).message}`);
  }
}
