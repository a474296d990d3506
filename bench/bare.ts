// The baselines: the least that each job takes with the same libraries, as they ship.
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { buffer, text } from 'node:stream/consumers';

const { env } = process;
const [role, ...files] = process.argv.slice(2);
const [events, signals] = [
  `${env.DEBTWATCH_TOPIC_PREFIX}events`,
  `${env.DEBTWATCH_TOPIC_PREFIX}signals`,
];
const frameBytes = 5;

async function clients() {
  const [{ default: kafkajs }, { default: avsc }] = await Promise.all([
    import('kafkajs'),
    import('avsc'),
  ]);
  const kafka = new kafkajs.Kafka({
    brokers: `${env.DEBTWATCH_KAFKA_BROKERS}`.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
  });
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  const type = avsc.Type.forSchema(
    JSON.parse(readFileSync(new URL('../../schemas/event.avsc', import.meta.url), 'utf8')),
  );
  const consumer = kafka.consumer({
    groupId: `${env.DEBTWATCH_GROUP_PREFIX}bare`,
    maxWaitTimeInMs: 250,
  });
  return { producer, consumer, type };
}

const serve = (listener: RequestListener) =>
  createServer(listener).listen(Number(env.DEBTWATCH_PORT), '127.0.0.1');

/** Decodes the topic, and answers any request with how far it is. */
async function decode() {
  const { consumer, type } = await clients();
  let decoded = 0;
  serve((_, response) => response.end(`${decoded}`));
  await consumer.subscribe({ topic: events, fromBeginning: true });
  await consumer.run({
    async eachBatch({ batch }) {
      for (const { value } of batch.messages)
        if (type.decode(value as Buffer, frameBytes).value) decoded += 1;
    },
  });
}

/** Parses a request's events, and produces them as Avro. */
async function produce() {
  const { producer, type } = await clients();
  const details = new Map<string, string>();
  const scratch = Buffer.alloc(1 << 20);
  serve(async (request, response) => {
    const messages = JSON.parse((await text(request)) || '[]').map(
      (event: Record<string, unknown> & { type: string }) => {
        if (!details.has(event.type))
          details.set(
            event.type,
            event.type.replace(/\.(\w)/, (_, initial) => initial.toUpperCase()),
          );
        event.tenant = 'bench';
        event[details.get(event.type) as string] = event;
        return {
          key: `bench/${event.session}`,
          value: Buffer.from(scratch.subarray(0, type.encode(event, scratch, frameBytes))),
        };
      },
    );
    if (messages.length > 0) await producer.send({ topic: events, acks: -1, messages });
    response.writeHead(202).end();
  });
}

/** Decodes, writes one key a batch, and passes on the events that would raise a signal. */
async function relay() {
  const { consumer, producer, type } = await clients();
  const redis = new (await import('ioredis')).Redis(`${env.DEBTWATCH_REDIS_URL}`);
  consumer.on(consumer.events.GROUP_JOIN, () => serve((_, response) => response.end()));
  await consumer.subscribe({ topic: events, fromBeginning: true });
  await consumer.run({
    partitionsConsumedConcurrently: Number(env.DEBTWATCH_PARTITIONS),
    // As in Debtwatch, no batch waits for Kafka's own offsets.
    autoCommit: false,
    async eachBatch({ batch }) {
      const passed = batch.messages.filter(
        ({ value }) => type.decode(value as Buffer, frameBytes).value.type === 'progress.verified',
      );
      await redis.set(`${env.DEBTWATCH_KEY_PREFIX}relay:${batch.partition}`, batch.lastOffset());
      if (passed.length > 0)
        await producer.send({
          topic: signals,
          acks: -1,
          messages: passed.map(({ key, value }) => ({ key, value })),
        });
    },
  });
}

/** Decodes an OTLP request's spans and their attributes, with the decoder that protobufjs generates. */
async function spans() {
  const { root } = (await import('protobufjs')).default.parse(`
    syntax = "proto3";
    message Request { repeated Resource resources = 1; }
    message Resource { repeated Scope scopes = 2; }
    message Scope { repeated Span spans = 2; }
    message Span {
      bytes trace = 1; bytes id = 2; bytes parent = 4; string name = 5;
      fixed64 start = 7; fixed64 end = 8; repeated Attribute attributes = 9;
    }
    message Attribute { string key = 1; Value value = 2; }
    message Value { string text = 1; }`);
  const type = root.lookupType('Request');
  serve(async (request, response) => {
    type.decode(await buffer(request));
    response.end();
  });
}

function parse() {
  for (const file of files) {
    const content = readFileSync(file, 'utf8');
    for (const json of file.endsWith('.json') ? [content] : content.split('\n'))
      if (json.trim()) JSON.parse(json);
  }
}

await { decode, produce, relay, spans, parse }[role as 'parse']();
