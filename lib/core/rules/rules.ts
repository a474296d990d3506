import { hash } from 'node:crypto';
import { type Kind, kinds, type Severity } from '../signals.ts';
import { defaultThresholds, type Level, type RulesFile, type Thresholds, type ToolClass, toolClasses } from './file.ts';

/** Raised whenever a release changes what the built-in rules find. */
const builtInVersion = 1;

/** The settings in force for one agent of one tenant. */
export class Ruleset {
  readonly version: string;
  readonly thresholds: Thresholds;
  /** The user's patterns for each class, most specific level first. */
  readonly tools: Record<ToolClass, string[]>;
  readonly memoryGate: 'enforce' | 'audit';
  /** Most specific first. */
  readonly levels: Level[];

  constructor(version: string, levels: Level[]) {
    this.version = version;
    this.levels = levels;
    this.thresholds = Object.assign({}, defaultThresholds, ...levels.map((level) => level.thresholds).reverse());
    const patterns = toolClasses.map((name) => [name, levels.flatMap((level) => level.tools?.[name] ?? [])]);
    this.tools = Object.fromEntries(patterns);
    this.memoryGate = levels.find((level) => level.memoryGate)?.memoryGate ?? 'enforce';
  }

  /** Once a mode's `until` has passed, the next level's mode applies. */
  handling(kind: Kind, logMs: number): { mode: 'off' | 'shadow' | 'notify'; severity: Severity } {
    const given = this.levels.flatMap((level) => level.signals?.[kind] ?? []);
    return {
      mode: given.find(({ mode, until }) => mode && (!until || logMs < Date.parse(until)))?.mode ?? 'notify',
      severity: given.find(({ severity }) => severity)?.severity ?? kinds[kind].severity,
    };
  }
}

const own = <T>(record: Record<string, T> | undefined, key: string) =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

export class Rules {
  readonly file: RulesFile;
  readonly version: string;
  /** By the most specific level of the tenant, then of the agent. The file bounds both. */
  private readonly rulesets = new Map<Level | undefined, Map<Level | undefined, Ruleset>>();

  constructor(file: RulesFile = { version: 1 }) {
    this.file = file;
    this.version = `${builtInVersion}-${hash('sha256', JSON.stringify(file)).slice(0, 8)}`;
  }

  for(tenant: string, agent: string): Ruleset {
    const ofTenant = own(this.file.tenants, tenant);
    const ofBoth = own(ofTenant?.agents, agent);
    const ofAgent = own(this.file.agents, agent);
    const known = this.rulesets.get(ofTenant)?.get(ofBoth ?? ofAgent);
    if (known) return known;
    const levels = [ofBoth, ofAgent, ofTenant, this.file.default].filter((level) => level !== undefined);
    const ruleset = new Ruleset(this.version, levels);
    this.rulesets.set(ofTenant, (this.rulesets.get(ofTenant) ?? new Map()).set(ofBoth ?? ofAgent, ruleset));
    return ruleset;
  }
}
