import { fail } from "../../core/result.ts";
import type { waitSpec } from "../../spec/builtin/code-mode.ts";
import type { Args } from "../../spec/builtin/fields.ts";
import type { Planner } from "../host.ts";

export const planExec: Planner<{ readonly input: string }> = () => fail("failed", "Scripts cannot run yet.");
export const planWait: Planner<Args<typeof waitSpec>> = () => fail("failed", "Scripts cannot run yet.");
