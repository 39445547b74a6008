export { type CurrentStep, currentStep, type Scratchpad } from "./current-step.ts";
export type { PlanEvent, PlanRun } from "./drive.ts";
export { journal } from "./journal.ts";
export type { MemoryStore, RunMemory } from "./memory.ts";
export type { Plan, PlanStep } from "./plan.ts";
export type { PlanError } from "./plan-error.ts";
export { createPromptRegistry, definePrompt, type Prompt, type PromptRegistry } from "./prompts.ts";
export { readPlan } from "./read-plan.ts";
export { checkPlan, type RunPlanOptions, runPlan } from "./run-plan.ts";
