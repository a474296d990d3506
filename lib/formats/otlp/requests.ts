import type { Call } from './span.ts';

interface Request<Owner> {
  call: Call;
  owner: Owner;
  taken?: boolean;
}

/** Calls that wait to be matched with another account of them, oldest first. */
export class Requests<Owner> {
  readonly #all: Request<Owner>[] = [];
  readonly #queues = new Map<string, { requests: Request<Owner>[]; next: number }>();

  add(call: Call, owner: Owner): void {
    const request = { call, owner };
    this.#all.push(request);
    const { id, tool, input } = call;
    const keys = [id ? `id ${id}` : `unnumbered ${tool}`, `input ${tool} ${input}`, `tool ${tool}`];
    for (const key of keys) {
      if (!this.#queues.has(key)) this.#queues.set(key, { requests: [], next: 0 });
      this.#queues.get(key)?.requests.push(request);
    }
  }

  /** Either side may lack the call's id. Then its input has to do, or else the tool's name. */
  take({ id, tool, input }: Call): Request<Owner> | undefined {
    if (id) return this.#next(this.#queues.has(`id ${id}`) ? `id ${id}` : `unnumbered ${tool}`);
    return this.#next(`input ${tool} ${input}`) ?? this.#next(`tool ${tool}`);
  }

  untaken(): Request<Owner>[] {
    return this.#all.filter(({ taken }) => !taken);
  }

  #next(key: string): Request<Owner> | undefined {
    const queue = this.#queues.get(key);
    while (queue?.requests[queue.next]?.taken) queue.next += 1;
    const request = queue?.requests[queue.next];
    if (request) request.taken = true;
    return request;
  }
}
