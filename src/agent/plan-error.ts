import type { ToolError } from "../core/result.ts";

/** Later releases may add kinds, so keep a default branch. */
export type PlanErrorKind =
  "invalid-plan" | "plan-changed" | "locked" | "store" | "in-flight" | "step-failed" | "cancelled";

export interface PlanError {
  readonly kind: PlanErrorKind;
  readonly message: string;
  /** Set once the run exists. Pass it back to resume. */
  readonly runId?: string;
  /** The id of the step at which the run stopped. */
  readonly step?: string;
  /** The tool's own error. */
  readonly cause?: ToolError;
}

export type PlanFailure = { readonly ok: false; readonly error: PlanError };

export const stop = (
  kind: PlanErrorKind,
  message: string,
  details: Omit<PlanError, "kind" | "message"> = {},
): PlanFailure => ({ ok: false, error: { kind, message, ...details } });
