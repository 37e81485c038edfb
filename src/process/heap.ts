/** They keep the daemon's memory flat. An executable is compiled with them, since it cannot be given any later. */
export const DAEMON_V8_FLAGS = ["--optimize-for-size", "--expose-gc"];

const SLACK_BYTES = 1024 * 1024;

let leastBytes = 0;

/**
 * Collects garbage if the heap has grown, which takes some 15 ms. Left alone, V8 lets 8 MiB pile up first, and the
 * flags that make it collect sooner slow every large job.
 */
export function tidyHeap(): void {
  const { heapUsed } = Deno.memoryUsage();
  leastBytes = Math.min(leastBytes, heapUsed);
  if (heapUsed < leastBytes + SLACK_BYTES) return;
  (globalThis as { gc?(): void }).gc?.();
  leastBytes = Deno.memoryUsage().heapUsed;
}
