import { ok, type Result } from "../core/result.ts";
import type { Args } from "../spec/builtin/fields.ts";
import type { updatePlanSpec } from "../spec/builtin/plan.ts";
import { type Action, hostOf } from "./host.ts";

/** The plan is the harness's to show and keep, so the call only raises an event. */
export function planUpdatePlan({ plan, explanation }: Args<typeof updatePlanSpec>): Result<Action> {
  return ok<Action>({
    intent: { safe: true },
    run: (ctx) => {
      hostOf(ctx).emit({ type: "plan", plan, ...(explanation !== undefined && { explanation }) });
      return "Plan updated";
    },
  });
}
