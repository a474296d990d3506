import type { Ruleset } from '../rules/rules.ts';

const highRisk = /\b(?:rm -rf|git push --force|terraform destroy|drop table)\b/i;

export const isHighRisk = (rules: Ruleset, tool: string, input: string): boolean =>
  rules.tools.highRisk.includes(tool) || highRisk.test(input);
