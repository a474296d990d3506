import { hash } from 'node:crypto';
import { builtInLexicon, Lexicon } from '../../reading/speech/lexicon.ts';
import type { KindDefaults, Severity } from '../kind.ts';
import { type Kind, kinds } from '../signals.ts';
import type { Level, RulesFile } from './file.ts';
import { defaultThresholds, type Thresholds } from './thresholds.ts';

/** Raised whenever a release changes what the built-in rules find. */
const builtInVersion = 2;

type Mode = 'off' | 'shadow' | 'notify';

/** The settings in force for one agent of one tenant. */
export class Ruleset {
  readonly version: string;
  readonly thresholds: Thresholds;
  readonly lexicon: Lexicon;
  readonly memoryGate: 'enforce' | 'audit';
  /** Most specific first. */
  readonly levels: Level[];

  constructor(version: string, levels: Level[], lexicon: Lexicon) {
    this.version = version;
    this.levels = levels;
    this.thresholds = Object.assign(
      {},
      defaultThresholds,
      ...levels.map((level) => level.thresholds).reverse(),
    );
    this.lexicon = lexicon;
    this.memoryGate = levels.find((level) => level.memoryGate)?.memoryGate ?? 'enforce';
  }

  /**
   * The most specific level wins, and within a level the reason's mode. A kind that is set to `notify`
   * still leaves its guesses in shadow. Once a mode's `until` has passed, the next level's applies.
   */
  handling(kind: Kind, logMs: number, reason = ''): { mode: Mode; severity: Severity } {
    const given = this.levels.flatMap((level) => level.signals?.[kind] ?? []);
    const defaults: KindDefaults = kinds[kind];
    const severity = given.find(({ severity }) => severity)?.severity ?? defaults.severity;
    const inForce = ({ mode, until }: { mode?: Mode; until?: string } = {}) =>
      !until || logMs < Date.parse(until) ? mode : undefined;
    let kindNotifies = false;
    for (const level of given) {
      const [ofReason, ofKind] = [inForce(level.reasons?.[reason]), inForce(level)];
      if (ofReason) return { mode: ofReason, severity };
      if (ofKind === 'notify') kindNotifies = true;
      else if (ofKind && !kindNotifies) return { mode: ofKind, severity };
    }
    return { mode: defaults.reasons[reason] ?? 'notify', severity };
  }
}

const own = <T>(record: Record<string, T> | undefined, key: string) =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

export class Rules {
  readonly file: RulesFile;
  readonly version: string;
  private readonly lexicon: Lexicon;
  /** By the most specific level of the tenant, then of the agent. The file bounds both. */
  private readonly rulesets = new Map<Level | undefined, Map<Level | undefined, Ruleset>>();

  constructor(file: RulesFile = { version: 1 }) {
    this.file = file;
    this.lexicon = file.languages ? new Lexicon(Object.values(file.languages)) : builtInLexicon;
    this.version = `${builtInVersion}-${hash('sha256', JSON.stringify(file)).slice(0, 8)}`;
  }

  for(tenant: string, agent: string): Ruleset {
    const ofTenant = own(this.file.tenants, tenant);
    const ofBoth = own(ofTenant?.agents, agent);
    const ofAgent = own(this.file.agents, agent);
    const known = this.rulesets.get(ofTenant)?.get(ofBoth ?? ofAgent);
    if (known) return known;
    const levels = [ofBoth, ofAgent, ofTenant, this.file.default].filter(
      (level) => level !== undefined,
    );
    const ruleset = new Ruleset(this.version, levels, this.lexicon);
    this.rulesets.set(
      ofTenant,
      (this.rulesets.get(ofTenant) ?? new Map()).set(ofBoth ?? ofAgent, ruleset),
    );
    return ruleset;
  }
}
