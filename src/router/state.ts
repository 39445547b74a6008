import { ConfigError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";

/** What of a conversation can outlive its process, as JSON. Shell sessions and spill files cannot. */
export interface RouterState {
  readonly version: number;
  /** What was approved for the session. */
  readonly grants: readonly string[];
}

export const STATE_VERSION = 1;

const isNames = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((each) => typeof each === "string");

/** @throws ConfigError for anything that `state()` did not give. */
export function readState(state: unknown): RouterState {
  if (state === undefined) return { version: STATE_VERSION, grants: [] };
  if (isObject(state) && typeof state.version === "number" && state.version > STATE_VERSION) {
    throw new ConfigError(`This state has version ${state.version}, from a newer toolrack. Upgrade to open it.`);
  }
  if (!isObject(state) || state.version !== STATE_VERSION || !isNames(state.grants)) {
    throw new ConfigError(
      "state must be the object that router.state() gave. If it was stored as text, parse it first.",
    );
  }
  return { version: STATE_VERSION, grants: state.grants };
}
