import type { Preset } from "../../descriptor.ts";

/** The adapter adds `/chat/completions`. */
export const presets: readonly Preset[] = [
  { id: "deepseek", baseUrl: "https://api.deepseek.com/v1" },
  { id: "openrouter", baseUrl: "https://openrouter.ai/api/v1" },
];
