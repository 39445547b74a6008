import { randomUUID } from "node:crypto";
import { type ToolOutput, textOf } from "../core/content.ts";
import { jsonEqual } from "../core/json.ts";
import { ok, type Result } from "../core/result.ts";
import type { Router } from "../router/router.ts";
import type { RouterEvent } from "../router/types.ts";
import type { Progress } from "../tool.ts";
import { toolNameOf } from "./check-tools.ts";
import { runningSteps, scratchpadOver } from "./current-step.ts";
import type { StepCall } from "./drive.ts";
import type { StepResult } from "./run-state.ts";

/** Runs one attempt through the router, with its own copy of the scratchpad. */
export async function callStep(
  router: Router,
  call: StepCall,
  signal: AbortSignal | undefined,
  report: (progress: Progress) => void,
): Promise<Result<StepResult>> {
  const id = `step_${randomUUID()}`;
  const values = { ...call.scratchpad };
  let whole: ToolOutput | undefined;
  let mode: string | undefined;
  const onEvent = (event: RouterEvent): void => {
    if (event.type === "progress") report({ progress: event.progress, total: event.total, message: event.message });
    if (event.type === "mode" && event.taskId === undefined) mode = router.mode?.slug;
    // `dispatch` cuts long text to spare a model's context. The event has it whole, as a later step needs it.
    if (event.type === "end" && event.callId === id && event.result.ok) whole = event.result.value;
  };
  runningSteps().set(id, { runId: call.runId, id: call.step, scratchpad: scratchpadOver(values) });
  try {
    // A handler that changed its arguments would otherwise change the earlier output that they came from.
    const sent = { id, name: toolNameOf(router, call.tool), arguments: structuredClone(call.args) };
    const result = await router.dispatch(sent, { signal, onEvent });
    if (!result.ok) return result;
    const { content, structuredContent } = whole ?? result.value;
    return ok({
      output: structuredContent === undefined ? textOf(content) : structuredContent,
      ...(!jsonEqual(values, call.scratchpad) && { scratchpad: { ...values } }),
      ...(mode !== undefined && { mode }),
    });
  } finally {
    runningSteps().delete(id);
  }
}
