import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "vitest";

/** Gives the program's path, or skips the test with the command that installs it. CI allows no skip. */
export function needProgram(context: TestContext, program: string, install: string) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, program))
    .find((path) => existsSync(path));
  if (found) return found;
  const reason = `${program} is missing; install it with: ${install}`;
  if (process.env.TOOLRACK_NO_SKIP) throw new Error(reason);
  console.warn(`Skipped "${context.task.name}": ${reason}`);
  return context.skip(reason);
}
