import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { limits } from './limits.ts';

/**
 * Lets garbage have the room that live data leaves. V8 by itself grows a full heap to three times its contents, and a fixed
 * small step has it collect a small heap so often that a third more processor time is spent. The step is the whole
 * process's, so it goes by the largest of `heapSizes`, where each thread notes its own.
 */
export function paceCollections(heapSizes: Float64Array, thread: number): void {
  const pace = () => {
    heapSizes[thread] = getHeapStatistics().used_heap_size;
    const room = limits.heapBytes / Math.max(...heapSizes) - 1;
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
