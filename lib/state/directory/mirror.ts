import { randomUUID } from 'node:crypto';
import type { Log } from '../../platform/log/log.ts';
import { pause } from '../../platform/log/reader.ts';
import type { Logger } from '../../platform/logger.ts';
import type { Shard, Write } from '../../platform/store/store.ts';
import { limits } from './limits.ts';

/** The kinds of entry that decide who is believed. */
export const credentialKinds = ['token', 'key'];

/** The kind and the id in the key of a record on the directory topic. */
export function entryOf(key: Buffer | null): [kind: string, id: string] {
  const [, kind = '', id = ''] = /^([^/]*)\/(.*)$/s.exec(`${key}`) ?? [];
  return [kind, id];
}

/**
 * Keeps the Store's copy of the credentials up with the directory topic. The Store notes how far the copy
 * reaches. One that loses its last writes, and with them a revocation, loses that note too, and is mended.
 */
export class CredentialMirror {
  private readonly log: Log;
  private readonly shard: Shard;
  /** The topic's ends when it was last looked at. A copy that reaches less far is not believed. */
  private required: number[] = [];
  private catchingUp: Promise<void> | undefined;

  constructor(log: Log, shard: Shard) {
    this.log = log;
    this.shard = shard;
  }

  /** Resolves once the copy has caught up, and then keeps it so until the signal aborts. */
  async follow(stopping: AbortSignal, logger: Logger): Promise<void> {
    await this.catchUp();
    void (async () => {
      let failing = false;
      while (!(await pause(limits.mirrorMs, stopping).then(() => stopping.aborted))) {
        failing = await this.catchUp().then(
          () => false,
          (err: unknown) => {
            if (!failing && !stopping.aborted)
              logger.warn({ err }, 'cannot compare the credentials with the log, will try again');
            return true;
          },
        );
      }
    })();
  }

  /** Runs a read of the copy, and runs it again after mending if the copy had fallen back. */
  async checked<T>(read: () => Promise<T>): Promise<T> {
    const { required } = this;
    if (required.length === 0) return read();
    const [value, reached] = await Promise.all([read(), this.reached()]);
    if (required.every((end, partition) => (reached[partition] ?? 0) >= end)) return value;
    await this.catchUp();
    return this.checked(read);
  }

  /** To be called between a credential's record and its write to the Store, so that no copying under way puts the old value back. */
  interrupt(): Promise<void> {
    return this.shard.claim(randomUUID());
  }

  private catchUp(): Promise<void> {
    this.catchingUp ??= (async () => {
      for (let attempt = 1; !(await this.copy()); attempt++) {
        if (attempt === limits.mirrorAttempts) throw new Error('the credentials keep changing');
        await pause(Math.random() * attempt * limits.mirrorPauseMs);
      }
    })().finally(() => {
      this.catchingUp = undefined;
    });
    return this.catchingUp;
  }

  private async reached(): Promise<number[]> {
    const [text = '[]'] = await this.shard.fields('mirror', ['reached']);
    return JSON.parse(text);
  }

  /** False when another replica, a change of credentials or a rollback came in between. */
  private async copy(): Promise<boolean> {
    let bounds = await this.log.bounds('directory');
    const ends = () => bounds.map(({ end }) => end);
    try {
      if (`${await this.reached()}` === `${ends()}`) return true;
      const revision = randomUUID();
      await this.shard.claim(revision);
      const reached = await this.reached();
      bounds = await this.log.bounds('directory');
      const writes: Write[] = [['set', 'mirror', 'reached', JSON.stringify(ends())]];
      for (const [partition, { first, end }] of bounds.entries()) {
        const stored = reached[partition] ?? first;
        // Past the end, the topic has been replaced.
        const from = stored > end ? first : Math.max(stored, first);
        for await (const records of this.log.range('directory', partition, from, end)) {
          for (const { key, value } of records) {
            const [kind, id] = entryOf(key);
            if (credentialKinds.includes(kind))
              writes.push(value ? ['set', kind, id, value.toString()] : ['unset', kind, id]);
          }
        }
      }
      return await this.shard.commit(revision, randomUUID(), writes);
    } finally {
      this.required = ends();
    }
  }
}
