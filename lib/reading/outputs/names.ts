import type { CheckKind, DeliveryKind } from './receipt.ts';

const wordsOf = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();

const checks: [CheckKind, RegExp][] = [
  ['types', /\b(?:type ?checks?|types|tsc|mypy)\b/],
  ['lint', /\b(?:lint|eslint|vet|clippy|checkstyle|detekt|ktlint)\b/],
  ['format', /\b(?:format|fmt|prettier|spotless)\b/],
  ['tests', /\b(?:tests?|specs?|e2e|pytest|jest|vitest|coverage|smoke|regression)\b/],
  ['build', /\b(?:build|compile|assemble|bundle)\b/],
  ['checks', /\b(?:checks?|ci|verify|validate|pre ?commit|preflight)\b/],
];

const deliveries: [DeliveryKind, RegExp][] = [
  ['comment', /\b(?:add|create|post|reply)\b.* (?:comment|review)\b/],
  ['merge', /\bmerge (?:pull|pr|merge)\b/],
  ['pull-request', /\b(?:create|open) (?:pull request|merge request|pr)\b/],
  ['issue', /\b(?:create|open) issue\b/],
  ['commit', /\bgit commit\b/],
  ['push', /\b(?:git push|push files)\b/],
];

function find<Kind>(names: [Kind, RegExp][], name: string): Kind | undefined {
  const words = wordsOf(name);
  return names.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The check that a task, a script or a tool is named for: "test:unit", "run_lint.sh". */
export const kindNamed = (name: string): CheckKind | undefined => find(checks, name);

/** What a tool of a code host delivers: "create_pull_request". */
export const deliveryOfTool = (tool: string): DeliveryKind | undefined => find(deliveries, tool);

/** Whether a script's command line suggests that it commits, pushes or posts. */
export const suggestsDelivery = (line: string): boolean =>
  /\b(?:release|ship|deploy|publish|push|commit|sync|land|git|gh|github|pr|version|bump|comment|issue)\b/.test(
    wordsOf(line),
  );
