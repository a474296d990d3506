import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { limits } from './limits.ts';

/**
 * Lets garbage have the room that live data leaves. V8 by itself grows a full heap to three times its contents, and a fixed
 * small step has it collect a small heap so often that a third more processor time is spent. It acts on the whole process.
 */
export function paceCollections(): void {
  const pace = () => {
    const room = limits.heapBytes / getHeapStatistics().used_heap_size - 1;
    setFlagsFromString(
      `--heap-growing-percent=${Math.max(Math.round(100 * room), limits.heapGrowthPercent)}`,
    );
  };
  new PerformanceObserver((list) => {
    const kinds = list
      .getEntries()
      .map((entry) => (entry as unknown as { detail: NodeGCPerformanceDetail }).detail.kind);
    if (kinds.includes(constants.NODE_PERFORMANCE_GC_MAJOR)) pace();
  }).observe({ type: 'gc' });
}
