export { runPlanOnTemporal, type TemporalRunOptions } from "./client.ts";
export { createPlanWorker, type PlanWorkerOptions } from "./worker.ts";
