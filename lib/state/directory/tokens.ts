import { hash, randomBytes } from 'node:crypto';
import { limits as eventLimits } from '../../events/limits.ts';
import { limits } from '../limits.ts';
import type { Role } from '../roles.ts';
import { isTenant, tenantRule } from '../wire/messages.ts';
import type { Directory } from './directory.ts';

/** The tenant of an operator's token, which spans them all. */
export const allTenants = '*';

export interface Grant {
  tenant: string;
  role: Role;
  name: string;
  /** The one kind of agent that it may speak for and read about. */
  agent?: string;
}

export interface Token extends Grant {
  /** Safe to show. The token itself is never stored. */
  id: string;
  hash: string;
  createdAt: string;
  revokedAt?: string;
}

export function checkGrant({ tenant, role, name, agent }: Grant): void {
  if (tenant === allTenants && role !== 'reader' && role !== 'human')
    throw new Error('only a reader or a human can span tenants');
  if (tenant !== allTenants && !isTenant(tenant)) throw new Error(`a tenant ${tenantRule}`);
  for (const text of [name, agent]) {
    if (text === '' || (text?.length ?? 0) > eventLimits.idChars)
      throw new Error(`a name has 1 to ${eventLimits.idChars} characters`);
  }
}

export class Tokens {
  private readonly directory: Directory;
  private readonly recent = new Map<string, { token: Token; untilMs: number }>();

  constructor(directory: Directory) {
    this.directory = directory;
  }

  /** Gives the bearer token. */
  async create(grant: Grant): Promise<string> {
    checkGrant(grant);
    const secret = `dw_${randomBytes(32).toString('base64url')}`;
    const digest = hash('sha256', secret);
    const token: Token = {
      id: digest.slice(0, 12),
      ...grant,
      hash: digest,
      createdAt: new Date().toISOString(),
    };
    await this.directory.put('token', digest, token);
    return secret;
  }

  async list(): Promise<Token[]> {
    return (await this.directory.all<Token>('token')).sort((a, b) =>
      a.createdAt.localeCompare(b.createdAt),
    );
  }

  async revoke(id: string): Promise<void> {
    const token = (await this.list()).find((known) => known.id === id);
    if (!token)
      throw new Error(`there is no token with the id ${id}; "debtwatch token list" shows the ids`);
    await this.directory.put('token', token.hash, {
      revokedAt: new Date().toISOString(),
      ...token,
    });
  }

  /** The token behind a bearer secret, unless it is unknown or revoked. */
  async find(secret: string): Promise<Token | undefined> {
    const digest = hash('sha256', secret);
    const cached = this.recent.get(digest);
    if (cached && cached.untilMs > performance.now()) return cached.token;
    const token = await this.directory.get<Token>('token', digest);
    if (!token || token.revokedAt) return undefined;
    this.recent.set(digest, { token, untilMs: performance.now() + limits.credentialCacheMs });
    return token;
  }
}
