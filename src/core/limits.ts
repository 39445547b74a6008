/** Limits that a router's `limits` option can change. */
export interface RouterLimits {
  /** Bytes of text in one result. The rest goes to a file that the result names. */
  readonly resultBytes: number;
  /** For tools that set no `timeoutMs`. Waiting for approval does not count. */
  readonly timeoutMs: number;
  /** How deep `ctx.invoke` may nest. */
  readonly invokeDepth: number;
  /** Live `exec_command` sessions. */
  readonly shellSessions: number;
}

export const DEFAULT_LIMITS: RouterLimits = {
  resultBytes: 50_000,
  timeoutMs: 600_000,
  invokeDepth: 8,
  shellSessions: 16,
};

/** The longest delay that `setTimeout` takes; a longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
