import type { Preset } from "../../descriptor.ts";

/** Codex speaks only the Responses API, and its address includes `/v1`. */
export const presets: readonly Preset[] = [
  { id: "openai", baseUrl: "https://api.openai.com/v1" },
  { id: "openrouter", baseUrl: "https://openrouter.ai/api/v1" },
];
