import type { ToolErrorKind } from "../core/result.ts";
import type { RouterEvent } from "./types.ts";

export interface ToolStats {
  readonly tool: string;
  readonly calls: number;
  /** Failed calls, by kind. */
  readonly errors: { readonly [Kind in ToolErrorKind]?: number };
  readonly meanMs: number;
  readonly maxMs: number;
  /** Percentiles of the most recent calls. */
  readonly p50Ms: number;
  readonly p95Ms: number;
}

export interface StatsCollector {
  /** Give this to any number of routers. */
  readonly onEvent: (event: RouterEvent) => void;
  /** One row for each tool that was called, in the order of their first calls. */
  readonly snapshot: () => ToolStats[];
}

const RECENT_CALLS = 1024;
/** A model can make up names without end, so those share one row. */
const UNKNOWN = "(unknown)";

interface Tally {
  calls: number;
  totalMs: number;
  maxMs: number;
  readonly errors: { [Kind in ToolErrorKind]?: number };
  readonly recent: number[];
}

/**
 * Counts calls and measures their latency, for each tool, in bounded memory.
 *
 * @example
 * const stats = collectStats();
 * createRouter(registry, { onEvent: stats.onEvent });
 */
export function collectStats(): StatsCollector {
  const tallies = new Map<string, Tally>();
  return {
    onEvent(event) {
      if (event.type !== "end") return;
      const kind = event.result.ok ? undefined : event.result.error.kind;
      const tool = kind === "unknown-tool" ? UNKNOWN : event.tool;
      const tally = tallies.get(tool) ?? { calls: 0, totalMs: 0, maxMs: 0, errors: {}, recent: [] };
      tallies.set(tool, tally);
      tally.recent[tally.calls++ % RECENT_CALLS] = event.durationMs;
      tally.totalMs += event.durationMs;
      tally.maxMs = Math.max(tally.maxMs, event.durationMs);
      if (kind) tally.errors[kind] = (tally.errors[kind] ?? 0) + 1;
    },
    snapshot: () =>
      [...tallies].map(([tool, { calls, errors, totalMs, maxMs, recent }]) => {
        const sorted = recent.toSorted((a, b) => a - b);
        const percentile = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] as number;
        return {
          tool,
          calls,
          errors: { ...errors },
          meanMs: totalMs / calls,
          maxMs,
          p50Ms: percentile(0.5),
          p95Ms: percentile(0.95),
        };
      }),
  };
}
