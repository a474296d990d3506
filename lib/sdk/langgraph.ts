import {
  BaseStore,
  type Item,
  type Operation,
  type OperationResults,
  type PutOperation,
} from '@langchain/langgraph-checkpoint';
import type { Session } from './session.ts';

/** The gate stopped a write, or could not screen a read. The message is written for the agent. */
export class MemoryDenied extends Error {
  override name = 'MemoryDenied';
}

export interface GateOptions {
  /** Names of fields that state nothing, such as ids and tags, at any depth. They are neither judged nor screened. */
  ignore?: string[];
}

const isWrite = (operation: Operation): operation is PutOperation =>
  'value' in operation && operation.value !== null;
const isItem = (value: unknown): value is Item =>
  typeof value === 'object' && value !== null && 'value' in value;

/** A field's name states something too once it is more than an identifier. */
const readsAsWords = (name: string) => /\S\s+\S|\p{sc=Han}{7}/u.test(name);

/** A store that takes only admitted text and never returns retracted text. It speaks for one session. */
export class GatedStore extends BaseStore {
  readonly #store: BaseStore;
  readonly #session: Session;
  readonly #ignored: Set<string>;

  constructor(store: BaseStore, session: Session, { ignore = [] }: GateOptions = {}) {
    super();
    this.#store = store;
    this.#session = session;
    this.#ignored = new Set(ignore);
  }

  /** Every other method ends up here, and a running graph calls nothing else. One denied write fails the whole batch. */
  async batch<Op extends Operation[]>(operations: Op): Promise<OperationResults<Op>> {
    const denial = await this.#session.gate(await this.#added(operations.filter(isWrite)));
    if (denial) throw new MemoryDenied(denial);

    const results = (await this.#store.batch(operations)) as unknown[];
    const sound = await this.#session.screen(results.flat().filter(isItem), (item) =>
      this.#textsOf(item.value),
    );
    if (!sound)
      throw new MemoryDenied(
        'Debtwatch could not tell whether these memories still hold, so none is returned.',
      );
    const visible = new Set(sound);
    const isVisible = (result: unknown) => !isItem(result) || visible.has(result);
    return results.map((result) =>
      Array.isArray(result) ? result.filter(isVisible) : isVisible(result) ? result : null,
    ) as OperationResults<Op>;
  }

  override start() {
    return this.#store.start();
  }

  override stop() {
    return this.#store.stop();
  }

  /** The texts that the items do not hold already. */
  async #added(writes: PutOperation[]): Promise<string[]> {
    if (writes.length === 0) return [];
    const stored = await this.#store.batch(
      writes.map(({ namespace, key }) => ({ namespace, key })),
    );
    return writes.flatMap(({ value }, i) => {
      const held = new Set(this.#textsOf(stored[i]?.value));
      return this.#textsOf(value).filter((text) => !held.has(text));
    });
  }

  /** The strings in a value, as a store that keeps JSON would see them. */
  #textsOf(value: unknown): string[] {
    const texts: string[] = [];
    const ignored = this.#ignored;
    JSON.stringify(value, function (this: Record<string, unknown>, name, field: unknown) {
      if (ignored.has(name) || this[name] instanceof Date || typeof field === 'bigint')
        return undefined;
      if (!Array.isArray(this) && readsAsWords(name)) texts.push(name);
      if (typeof field === 'string' && field.trim()) texts.push(field);
      return field;
    });
    return texts;
  }
}
