import { ok, type Result } from "../core/result.ts";
import { readUserData } from "../files/user-data.ts";
import { type Plan, stepsOf } from "./plan.ts";
import { type PlanError, stop } from "./plan-error.ts";

/** Reads a plan in JSON or YAML, and checks all that needs no router. */
export async function readPlan(path: string): Promise<Result<Plan, PlanError>> {
  const data = await readUserData(path);
  if (!data.ok) return stop("invalid-plan", data.error.message);
  const steps = stepsOf(data.value);
  return steps.ok ? ok(data.value as Plan) : stop("invalid-plan", `${path}: ${steps.error.message}`);
}
