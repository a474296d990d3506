import { useState } from 'preact/hooks';
import { type Resource, request, useResource } from './api.ts';
import { type Query, withQuery } from './location.tsx';

export interface Paged<Item> extends Resource<{ items: Item[]; more: boolean }> {
  extend(): void;
}

/** A live list, whose items are in the answer's `field`. It starts at one page, and `extend` adds another. */
export function usePaged<Item>(path: string, field: string, query: Query, limit = 25): Paged<Item> {
  const key = withQuery(path, query);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;
  const load = async () => {
    const items: Item[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < pages); page++) {
      const answer = await request<Record<string, Item[]> & { next?: string }>(
        withQuery(path, { ...query, limit, cursor }),
      );
      items.push(...(answer[field] ?? []));
      cursor = answer.next;
    }
    return { items, more: Boolean(cursor) };
  };
  const resource = useResource(key, load, true);
  const extend = () => {
    setWanted({ key, pages: pages + 1 });
    resource.reload();
  };
  return { ...resource, extend };
}

export const More = ({ list }: { list: Paged<unknown> }) =>
  list.data?.more ? (
    <button type="button" class="more" onClick={list.extend}>
      {list.data.items.length > 0 ? 'Show more' : 'Search further back'}
    </button>
  ) : null;
