export { applyDiff } from "@openai/agents";
