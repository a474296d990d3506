import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { root } from '../servers/index.ts';

export const textOf = (path) => readFileSync(join(root, path), 'utf8');
export const yamlOf = (path) => parse(textOf(path));

export const rules = yamlOf('deploy/prometheus/rules.yml');

/** The series that a text names, such as `debtwatch_doubt`. */
export const seriesIn = (text) => [...new Set(text.match(/(?<![\w:])debtwatch_\w+/g))];
