import { useEffect, useRef, useState } from 'preact/hooks';
import { limits } from '../limits.ts';

/**
 * Keeps a live list's rows where they are while the pointer moves over them, so that news cannot put another
 * row under a click. Rows that have gone stay for that moment, and new ones wait. Spread `watch` on the list.
 */
export function useSteady<Item>(items: Item[], idOf: (item: Item) => string) {
  const [holding, setHolding] = useState(false);
  const shown = useRef(items);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const latest = new Map(items.map((item) => [idOf(item), item]));
  shown.current = holding ? shown.current.map((item) => latest.get(idOf(item)) ?? item) : items;
  const onPointerMove = () => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHolding(false), limits.steadyMs);
    setHolding(true);
  };
  return { rows: shown.current, watch: { onPointerMove, onPointerLeave: () => setHolding(false) } };
}
