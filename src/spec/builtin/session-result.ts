// What a script gets from `exec_command` and `write_stdin`. Models that know code mode expect Codex's object.
import type { JsonObject } from "../../core/json.ts";
import type { ToolSpec } from "../tool-spec.ts";
import { execCommandSpec, writeStdinSpec } from "./shell.ts";

/** True of the built-ins, and not of an author's tools of those names. */
export const givesSessionResult = (spec: ToolSpec): boolean =>
  spec.kind === "function" && [execCommandSpec, writeStdinSpec].some((each) => each.inputSchema === spec.inputSchema);

export const SESSION_RESULT_TYPE =
  "{ output: string; exit_code?: number; session_id?: number; wall_time_seconds?: number; original_token_count?: number }";

const HEADER =
  /^Chunk ID: \w+\nWall time: ([\d.]+) seconds\nProcess (exited with code|running with session ID) (-?\d+)\nOriginal token count: (\d+)\nOutput:\n/;

/** It is read from the text, so that a script gets nothing that a middleware took out. */
export function sessionResultOf(text: string): JsonObject {
  const header = HEADER.exec(text);
  if (!header) return { output: text };
  const [whole, seconds, state, number, tokens] = header;
  return {
    output: text.slice(whole.length),
    [state === "exited with code" ? "exit_code" : "session_id"]: Number(number),
    wall_time_seconds: Number(seconds),
    original_token_count: Number(tokens),
  };
}
