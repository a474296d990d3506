import type { Socket } from 'node:net';
import type { Cluster } from 'kafkajs';
import { limits } from '../limits.ts';
import { Fatal } from '../log/log.ts';
import { pause } from '../log/reader.ts';
import { type KafkaError, type NewCluster, rootOf } from './client.ts';
import { LoginRefused } from './login.ts';

/** One kafkajs client and its sockets. It never reconnects: after a fault it takes no new calls, and ends with its last. */
class OneClient {
  retired = false;
  #cluster: Cluster;
  #sockets = new Set<Socket>();
  #connected: Promise<void>;
  #calls = new Set<(error: Error) => void>();

  constructor(newCluster: NewCluster, attempt: number, topics: string[]) {
    this.#cluster = newCluster(attempt, (socket) => {
      this.#sockets.add(socket.once('close', () => this.retire()));
      // kafkajs listens for the error once it has the socket.
      if (this.retired && this.#calls.size === 0) process.nextTick(() => this.retire());
    });
    this.#connected = this.#cluster
      .connect()
      .then(() => this.#cluster.addMultipleTargetTopics(topics));
  }

  run<T>(work: (cluster: Cluster) => Promise<T>, timeoutMs: number): Promise<T> {
    let fail: (error: Error) => void;
    const timer = setTimeout(() => fail(new Error('no answer in time')), timeoutMs);
    return new Promise<T>((resolve, reject) => {
      fail = reject;
      this.#calls.add(fail);
      this.#connected
        .then(() => this.#cluster.refreshMetadataIfNecessary())
        .then(() => work(this.#cluster))
        .then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.#calls.delete(fail);
      if (this.retired) this.retire();
    });
  }

  retire(): void {
    this.retired = true;
    if (this.#calls.size > 0) return;
    for (const socket of this.#sockets) socket.destroy(new Error('closed'));
    this.#sockets.clear();
  }

  abort(): void {
    for (const reject of this.#calls) reject(new Error('the connection was closed'));
    this.retire();
  }
}

const loginRefusals = ['SASL_AUTHENTICATION_FAILED', 'UNSUPPORTED_SASL_MECHANISM'];

function explain(error: KafkaError): Error {
  if (error instanceof Fatal) return error;
  if (
    error instanceof LoginRefused ||
    error.name === 'KafkaJSSASLAuthenticationError' ||
    loginRefusals.includes(error.type ?? '')
  ) {
    return new Fatal(
      'Kafka refused the login. Check DEBTWATCH_KAFKA_SASL, and its username and password or its token.',
      { cause: error },
    );
  }
  if (error.type?.endsWith('AUTHORIZATION_FAILED')) {
    return new Fatal(
      `Kafka refused access (${error.type}). "debtwatch setup --print" lists the ACLs to ask for.`,
      {
        cause: error,
      },
    );
  }
  return new Error(`Kafka: ${error.message}`, { cause: error });
}

/** A connection to the brokers of some topics, made when it is first needed and made anew after any fault. */
export class KafkaConnection {
  #newCluster: NewCluster;
  #topics: string[];
  #attempts = 0;
  #current?: OneClient;
  #closed = new AbortController();

  constructor(newCluster: NewCluster, topics: string[]) {
    this.#newCluster = newCluster;
    this.#topics = topics;
  }

  /** Runs the work, again after a passing fault, until it succeeds or the time is up. */
  async call<T>(
    work: (cluster: Cluster) => Promise<T>,
    timeoutMs: number = limits.serverTimeoutMs,
  ): Promise<T> {
    const deadlineMs = performance.now() + timeoutMs;
    for (let pauseMs = 25; ; pauseMs = Math.min(2 * pauseMs, limits.retryPauseMs)) {
      try {
        return await this.once(work, deadlineMs - performance.now());
      } catch (error) {
        const late = performance.now() + 2 * pauseMs >= deadlineMs;
        if (
          late ||
          error instanceof Fatal ||
          rootOf(error).retriable === false ||
          this.#closed.signal.aborted
        )
          throw error;
        await pause(pauseMs, this.#closed.signal);
      }
    }
  }

  async once<T>(
    work: (cluster: Cluster) => Promise<T>,
    timeoutMs: number = limits.serverTimeoutMs,
  ): Promise<T> {
    if (this.#closed.signal.aborted) throw new Error('Kafka: the connection was closed');
    if (!this.#current || this.#current.retired)
      this.#current = new OneClient(this.#newCluster, this.#attempts++, this.#topics);
    const client = this.#current;
    try {
      return await client.run(work, timeoutMs);
    } catch (error) {
      client.retire();
      throw explain(rootOf(error));
    }
  }

  close(): void {
    this.#closed.abort();
    this.#current?.abort();
  }
}
