import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { modelEdits, textAt } from "../../adapter-parts.ts";
import type { ServiceAdapter } from "../../descriptor.ts";
import { dotenv, user } from "./files.ts";
import { presets } from "./presets.ts";

const URL = "GOOGLE_GEMINI_BASE_URL";
const KEY = "GEMINI_API_KEY";
const AUTH = ["security", "auth", "selectedType"];
const BY_KEY = "gemini-api-key";

/** Gemini CLI reads only the nearest `.env` at or above its working folder, and ours last. */
function nearerEnv(dir: string, home: string): string | undefined {
  if (dir === home) return undefined;
  const found = [join(dir, ".gemini", ".env"), join(dir, ".env")].find((file) => existsSync(file));
  return found ?? (dirname(dir) === dir ? undefined : nearerEnv(dirname(dir), home));
}

export const service: ServiceAdapter<"settings" | "dotenv"> = {
  files: { settings: user, dotenv },
  presets,
  read(live) {
    const model = textAt(live.settings, "model", "name");
    if ((textAt(live.settings, ...AUTH) ?? BY_KEY) !== BY_KEY) return { model };
    return { baseUrl: textAt(live.dotenv, URL), apiKey: textAt(live.dotenv, KEY), model };
  },
  edits: (change) => ({
    dotenv: [
      { path: [KEY], value: change.next?.apiKey },
      { path: [URL], value: change.next?.baseUrl },
    ],
    settings: [{ path: AUTH, value: change.next && BY_KEY }, ...modelEdits(["model", "name"], change)],
  }),
  notes(_live, { env, cwd, home }, { baseUrl }) {
    const nearer = nearerEnv(cwd, env.GEMINI_CLI_HOME || home);
    return [
      ...(/\/v1(beta)?$/.test(baseUrl)
        ? ["Gemini CLI adds the version itself, so the base URL should have none."]
        : []),
      ...[KEY, URL].filter((name) => env[name]).map((name) => `${name} is set in your environment, and wins.`),
      ...(nearer ? [`In this folder Gemini CLI reads ${nearer} instead, and so misses the provider.`] : []),
    ];
  },
};
