import { Array as ArrayType } from "typebox";
import { choice, closed, functionSpec, optionalText, text } from "./fields.ts";

export const updatePlanSpec = functionSpec(
  "update_plan",
  "Show the user your plan. Send the whole list each time, with at most one step in progress.",
  {
    explanation: optionalText("Why the plan changed."),
    plan: ArrayType(
      closed({ step: text("One short sentence."), status: choice(["pending", "in_progress", "completed"]) }),
    ),
  },
);
