import type { Result } from "../core/result.ts";
import type { PlanError } from "./plan-error.ts";

/** Where runs are kept. A store need not understand the records: they are JSON objects, and carry their own version. */
export interface MemoryStore {
  /**
   * Takes the run for this caller alone, and makes it if it is new. It gives a `locked` error while another caller
   * has it. A caller that dies must not keep it.
   */
  open(runId: string): Promise<Result<RunMemory, PlanError>>;
}

export interface RunMemory {
  /** All that was appended before this opening, in order. */
  readonly records: readonly object[];
  /** Saves the whole record or none of it, and resolves once it would outlive a crash. Calls never overlap. */
  append(record: object): Promise<void>;
  /** Lets go of the run. */
  close(): Promise<void>;
}
