import { randomUUID } from 'node:crypto';
import { limits } from '../limits.ts';
import type { Membership } from '../log/consumer.ts';
import type { Topic } from '../log/log.ts';
import type { DataFile, Lease } from './file.ts';

/** Holders in this process. A restarted container has the pid of its predecessor, but none of its holders. */
const localHolders = new Set<string>();

export function stands(lease: Lease | undefined): boolean {
  if (!lease || lease.untilMs < Date.now()) return false;
  if (lease.pid === process.pid) return localHolders.has(lease.holder);
  try {
    return process.kill(lease.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** One member of a group holds every partition. Any other stands by, and takes over when the holder leaves or dies. */
export function leaseMembership(
  file: DataFile,
  topic: Topic,
  group: string,
  partitions: number,
): Membership {
  const holder = randomUUID();
  const lease = () => file.leases.get([topic, group]);
  const holding = () => lease()?.holder === holder;
  const extend = () =>
    file.leases.putSync([topic, group], {
      holder,
      pid: process.pid,
      untilMs: Date.now() + limits.leaseMs,
    });
  // A renewal that fails shows as a lost lease.
  const renewal = setInterval(
    () => holding() && file.write(() => holding() && extend()).catch(() => {}),
    limits.leaseMs / 3,
  );
  let leads = false;
  localHolders.add(holder);

  return {
    async join() {
      leads = await file.write(() => {
        if (holding() || !stands(lease())) extend();
        return holding();
      });
      return Array.from({ length: leads ? partitions : 0 }, (_, partition) => partition);
    },
    current: () => (leads ? holding() : stands(lease())),
    commit: (offsets) =>
      file.write(() => {
        if (holding())
          for (const [partition, offset] of offsets)
            file.offsets.putSync([topic, partition, group], offset);
      }),
    async leave() {
      clearInterval(renewal);
      await file.write(() => holding() && file.leases.removeSync([topic, group]));
      localHolders.delete(holder);
    },
  };
}
