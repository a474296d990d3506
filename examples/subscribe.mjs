// A consumer of signals. It takes the settings for Kafka from the environment, or else reads the embedded log in .debtwatch.
import { subscribe } from 'debtwatch';

const subscription = await subscribe(
  { group: 'example', kinds: ['debt.persistence', 'promise.unkept'] },
  (signal) => {
    // Shadow signals and history are for records, and should wake nobody.
    if (signal.mode === 'shadow' || signal.backfill) return;
    console.log(
      `${signal.change} ${signal.kind} in ${signal.tenant}/${signal.session}: ${signal.summary}`,
    );
  },
);

for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => subscription.stop());
await subscription.done;
