import { fail } from "../core/result.ts";
import type { Plan } from "../patch/plan.ts";
import { reply } from "../tool.ts";
import { type Action, hostOf } from "./host.ts";

/** The one way in which file tools act. `report` gets the warnings as lines, and gives what the model reads. */
export function editAction(plan: Plan, report: (warnings: string) => string): Action {
  return {
    intent: { capabilities: ["edit"], paths: plan.paths, writes: plan.writes, diff: plan.diff },
    run: (ctx) => {
      hostOf(ctx).ownAbort();
      if (ctx.signal.aborted) return reply(fail("cancelled", "The call was cancelled. No file was changed."));
      const committed = plan.commit();
      if (!committed.ok) return reply(committed);
      return report(committed.value.map((warning) => `Warning: ${warning}\n`).join(""));
    },
  };
}
