import type { Preset } from "../../descriptor.ts";

/** Endpoints of the Messages API, without `/v1`. */
export const presets: readonly Preset[] = [
  { id: "anthropic", baseUrl: "https://api.anthropic.com" },
  { id: "deepseek", baseUrl: "https://api.deepseek.com/anthropic" },
  { id: "moonshot", baseUrl: "https://api.moonshot.ai/anthropic" },
  { id: "openrouter", baseUrl: "https://openrouter.ai/api" },
  { id: "zai", baseUrl: "https://api.z.ai/api/anthropic" },
];
