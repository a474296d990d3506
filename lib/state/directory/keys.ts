import { randomBytes } from 'node:crypto';
import type { Source } from '../../events/events.ts';
import { limits } from '../limits.ts';
import type { Directory } from './directory.ts';
import { checkGrant } from './tokens.ts';

export interface SigningKey {
  id: string;
  secret: string;
  name: string;
  /** Whom it speaks for. Debtwatch's own key has none: it vouches for whatever a record says. */
  scope?: { tenant: string; source: Source };
  createdAt: string;
  /** Records that reach the log from then on are not trusted. Earlier ones still are, so a replay gives the same result. */
  retiredMs?: number;
}

/** The keys that sign records on the event topic. */
export class Keys {
  private readonly directory: Directory;
  private known = new Map<string, SigningKey>();
  private freshUntilMs = 0;
  private creating: Promise<SigningKey> | undefined;

  constructor(directory: Directory) {
    this.directory = directory;
  }

  async create(name: string, scope?: SigningKey['scope']): Promise<SigningKey> {
    if (scope) checkGrant({ tenant: scope.tenant, role: scope.source, name });
    const [id, secret] = [randomBytes(6).toString('hex'), randomBytes(32).toString('base64url')];
    const key = { id, secret, name, scope, createdAt: new Date().toISOString() };
    await this.directory.put('key', id, key);
    this.known.set(id, key);
    return key;
  }

  async retire(id: string): Promise<SigningKey> {
    const known = await this.directory.get<SigningKey>('key', id);
    if (!known)
      throw new Error(`there is no key with the id ${id}; "debtwatch key list" shows the ids`);
    const key = { retiredMs: Date.now() + limits.keyGraceMs, ...known };
    await this.directory.put('key', id, key);
    return key;
  }

  /** Every key, by id. It is read again when it is stale, or lacks one of `wanted`. */
  async all(wanted: Iterable<string> = []): Promise<Map<string, SigningKey>> {
    if (performance.now() > this.freshUntilMs || [...wanted].some((id) => !this.known.has(id))) {
      this.known = new Map(
        (await this.directory.all<SigningKey>('key')).map((key) => [key.id, key]),
      );
      this.freshUntilMs = performance.now() + limits.credentialCacheMs;
    }
    return this.known;
  }

  /** Debtwatch's own key. Retiring it makes the next call create another. */
  async own(): Promise<SigningKey> {
    for (const key of (await this.all()).values()) if (!key.scope && !key.retiredMs) return key;
    this.creating ??= this.create('debtwatch').finally(() => {
      this.creating = undefined;
    });
    return this.creating;
  }
}
