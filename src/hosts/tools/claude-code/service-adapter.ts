import { modelEdits, textAt } from "../../adapter-parts.ts";
import type { ServiceAdapter } from "../../descriptor.ts";
import { settings } from "./files.ts";
import { presets } from "./presets.ts";

const URL = ["env", "ANTHROPIC_BASE_URL"];
const KEY = ["env", "ANTHROPIC_AUTH_TOKEN"];
const MODEL = ["env", "ANTHROPIC_MODEL"];

export const service: ServiceAdapter<"settings"> = {
  files: { settings },
  presets,
  read: (live) => ({
    baseUrl: textAt(live.settings, ...URL),
    apiKey: textAt(live.settings, ...KEY),
    model: textAt(live.settings, ...MODEL),
  }),
  edits: (change) => ({
    settings: [
      { path: URL, value: change.next?.baseUrl },
      { path: KEY, value: change.next?.apiKey },
      ...modelEdits(MODEL, change),
    ],
  }),
  notes: (live, { env }, { baseUrl }) => [
    ...(baseUrl.endsWith("/v1") ? ["Claude Code adds /v1 itself, so the base URL should not end with it."] : []),
    ...(textAt(live.settings, "env", "ANTHROPIC_API_KEY") || env.ANTHROPIC_API_KEY
      ? ["ANTHROPIC_API_KEY is also set, and Claude Code may send it to this provider. Unset it if it is another's."]
      : []),
  ],
};
