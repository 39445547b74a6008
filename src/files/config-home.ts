import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** The folder of the user's own toolrack settings. */
export function configHome(): string {
  const base = process.env.XDG_CONFIG_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), ".config"), "toolrack");
}
