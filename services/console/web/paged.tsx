import { limits } from '../limits.ts';
import { type Resource, request, storedToken, useResource } from './api.ts';
import { type Query, withQuery } from './location.tsx';

interface Loaded<Item> {
  items: Item[];
  more: boolean;
  /** Items that were left out because the archive could not be read. */
  unavailable: number;
}

export interface Paged<Item> extends Resource<Loaded<Item>> {
  extend(): void;
}

/** The latest lists as they last stood, so that Back finds as many rows as there were, at once. */
const remembered = new Map<string, { pages: number; data?: Loaded<unknown> }>();

function remember(key: string, list: { pages: number; data?: Loaded<unknown> }): void {
  remembered.delete(key);
  remembered.set(key, list);
  for (const oldest of [...remembered.keys()].slice(0, -limits.rememberedLists))
    remembered.delete(oldest);
}

/** A live list, whose items are in the answer's `field`. It starts at one page, and `extend` adds another. */
export function usePaged<Item>(path: string, field: string, query: Query, limit = 25): Paged<Item> {
  const key = `${storedToken()} ${withQuery(path, query)}`;
  const { pages = 1, data: before } = remembered.get(key) ?? {};
  const load = async () => {
    const data: Loaded<Item> = { items: [], more: true, unavailable: 0 };
    let cursor: string | undefined;
    // The server ends a page early, or empty, when a rare filter has had it look through a lot.
    for (
      let asked = 0;
      data.more && data.items.length < pages * limit && asked < pages * limits.requestsPerPage;
      asked++
    ) {
      const count = Math.min(pages * limit - data.items.length, limits.itemsPerRequest);
      const answer = await request<
        Record<string, Item[]> & { next?: string; unavailable?: number }
      >(withQuery(path, { ...query, limit: count, cursor }));
      data.items.push(...(answer[field] ?? []));
      data.unavailable += answer.unavailable ?? 0;
      cursor = answer.next;
      data.more = Boolean(cursor);
    }
    remember(key, { pages: remembered.get(key)?.pages ?? pages, data });
    return data;
  };
  const resource = useResource(key, load, true);
  const data = resource.data ?? (resource.error ? undefined : (before as Loaded<Item> | undefined));
  const extend = () => {
    remember(key, { pages: pages + 1, data });
    resource.reload();
  };
  return { ...resource, data, extend };
}

export const More = ({ list }: { list: Paged<unknown> }) =>
  list.data?.more ? (
    <button type="button" class="more" onClick={list.extend}>
      {list.data.items.length > 0 ? 'Show more' : 'Search further back'}
    </button>
  ) : null;
