import { join } from "node:path";
import type { ConfigPath } from "../../descriptor.ts";

const NAMES = ["opencode.jsonc", "opencode.json"];

export const user: ConfigPath = {
  path: "~/.config/opencode/opencode.json",
  format: "jsonc",
  locate: ({ env }) => NAMES.map((name) => join(env.XDG_CONFIG_HOME || "~/.config", "opencode", name)),
  layered: true,
};

export const project: ConfigPath = { path: "opencode.json", format: "jsonc", locate: () => NAMES, layered: true };
