import { shardName } from '../../platform/commit/owner.ts';
import { partitionOf } from '../../platform/log/partition.ts';
import { sign, signatureHeader } from '../../platform/log/signature.ts';
import type { Runtime } from '../runtime.ts';
import {
  type Deletion,
  type Sender,
  type Staged,
  senderKey,
  stageKeys,
  traceFormat,
} from './layout.ts';
import { limits } from './limits.ts';

export interface StagedTrace extends Staged {
  /** Each as JSON text. */
  spans(): Promise<string[]>;
}

/** The traces that wait in the stage, for the services beside it. */
export class StagedTraces {
  private readonly runtime: Pick<Runtime, 'log' | 'store' | 'keys'>;
  /** For each tenant, when each of its senders last sent spans. It is a hint, and not on the log. */
  private readonly senders;
  private readonly notedMs = new Map<string, number>();

  constructor(runtime: Pick<Runtime, 'log' | 'store' | 'keys'>) {
    this.runtime = runtime;
    this.senders = runtime.store.shard('trace-senders');
  }

  async noteSender(sender: Sender): Promise<void> {
    const [key, nowMs] = [senderKey(sender), Date.now()];
    if (nowMs - (this.notedMs.get(key) ?? 0) < limits.senderNoteMs) return;
    await this.senders.write([['set', sender.tenant, sender.by, `${nowMs}`]]);
    this.notedMs.set(key, nowMs);
  }

  /** The partitions to which the tenant has sent spans since then. */
  async partitionsOf(tenant: string, sinceMs = 0): Promise<number[]> {
    const [senders = []] = await this.senders.maps([tenant]);
    const recent = [...senders].filter(([, lastMs]) => Number(lastMs) >= sinceMs);
    if (recent.length === 0) return [];
    const count = await this.runtime.log.partitions('traces');
    return [...new Set(recent.map(([by]) => partitionOf(senderKey({ tenant, by }), count)))];
  }

  /** The traces in these partitions that name a session, as they started. */
  async of(tenant: string, session: string, partitions: number[]): Promise<StagedTrace[]> {
    const found = partitions.map(async (partition) => {
      const shard = this.runtime.store.shard(shardName('traces', partition));
      const [listed] = await shard.maps([stageKeys.session(tenant, session)]);
      const names = [...(listed?.keys() ?? [])];
      const texts = names.length > 0 ? await shard.fields(stageKeys.traces, names) : [];
      return names.flatMap((name, n): StagedTrace[] => {
        const spans = async () => [
          ...((await shard.maps([stageKeys.spans(name)]))[0]?.values() ?? []),
        ];
        return texts[n] ? [{ ...JSON.parse(texts[n]), spans }] : [];
      });
    });
    return (await Promise.all(found)).flat().sort((a, b) => a.startMs - b.startMs);
  }

  /** For each trace that names the session, the agent that its token is bound to, or none. */
  async agentsOf(tenant: string, session: string): Promise<{ agent: string }[]> {
    const traces = await this.of(tenant, session, await this.partitionsOf(tenant));
    return traces.map(({ sender }) => ({ agent: sender.agent ?? '' }));
  }

  /** Has every partition's stage let go of the session's spans. */
  async delete(deleted: Deletion['deleted']): Promise<void> {
    const { log, keys } = this.runtime;
    const value = Buffer.from(JSON.stringify({ version: traceFormat, deleted } satisfies Deletion));
    const headers = { [signatureHeader]: sign(await keys.own(), value) };
    const length = await log.partitions('traces');
    const records = Array.from({ length }, (_, partition) => ({
      key: '',
      value,
      headers,
      partition,
    }));
    await log.append('traces', records);
  }
}
