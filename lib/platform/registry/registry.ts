import type { Topic } from '../log/log.ts';

/** Where the schema ids in Confluent's wire format come from: a schema registry, or the embedded one. */
export interface Registry {
  /** The id of this Avro schema under `<topic>-value`. It is registered if it is new. */
  register(topic: Topic, schema: object): Promise<number>;
  /** The schema of a record on this topic, or undefined if there is none or it is someone else's. An outage rejects. */
  schema(id: number, topic?: Topic): Promise<object | undefined>;
}
