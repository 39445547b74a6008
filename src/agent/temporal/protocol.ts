// What the client, the workflow and the workers say to each other. Histories outlive releases, so only add to it.
import type { Result } from "../../core/result.ts";
import type { RunOptions, StepCall } from "../drive.ts";
import type { Step } from "../plan.ts";
import type { PlanError } from "../plan-error.ts";
import type { RunHeader, StepRecord, StepResult } from "../run-state.ts";

export const WORKFLOW = "toolrackPlan";
export const RECORDS_QUERY = "toolrackRecords";
/** The type of the `ApplicationFailure` whose first detail is a `PlanError`. */
export const PLAN_FAILURE = "ToolrackPlanError";

export type Records = readonly [RunHeader, ...StepRecord[]];

export interface WorkflowInput extends Pick<RunOptions, "rerun" | "skip"> {
  readonly runId: string;
  /** A header alone, or all that an earlier workflow of this run had saved. */
  readonly records: Records;
  readonly heartbeatTimeoutMs: number;
}

export interface Activities {
  toolrackCheck(steps: readonly Step[]): Promise<Result<readonly string[], PlanError>>;
  toolrackStep(call: StepCall): Promise<Result<StepResult>>;
}

/** Temporal takes 2 MiB in one payload, and a run's records travel as one. */
export const MAX_PAYLOAD_BYTES = 1_900_000;

export const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

export const tooLarge = (what: string): string =>
  `${what} would pass the ${MAX_PAYLOAD_BYTES} bytes that fit in a Temporal payload. Keep large data in files, and pass their names.`;
