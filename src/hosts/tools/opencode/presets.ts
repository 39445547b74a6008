import type { Preset } from "../../descriptor.ts";

/** Endpoints of Chat Completions, without `/chat/completions`. */
export const presets: readonly Preset[] = [
  { id: "deepseek", baseUrl: "https://api.deepseek.com/v1" },
  { id: "openai", baseUrl: "https://api.openai.com/v1" },
  { id: "openrouter", baseUrl: "https://openrouter.ai/api/v1" },
];
