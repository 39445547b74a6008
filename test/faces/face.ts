import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ToolOutput } from "../../src/core/content.ts";
import type { Result } from "../../src/core/result.ts";

export interface CallOptions {
  /** The user's answer, if they are asked. */
  readonly decision: "once" | "deny";
  readonly signal?: AbortSignal;
  readonly task?: string;
}

/** One way to reach the tools. `call` gives what a caller would see, in the router's shape. */
export interface Face {
  call(name: string, args: object, options: CallOptions): Promise<Result<ToolOutput>>;
  close?(): unknown;
}

export type Place = ReturnType<typeof makePlace>;

/** A workspace with a tools folder and a custom mode, and a throwaway home. */
export function makePlace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolrack-face-")));
  const [cwd, home] = [join(root, "project"), join(root, "home")];
  cpSync("fixtures/faces", cwd, { recursive: true });
  for (const folder of [home, join(cwd, ".git")]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home };
  return { root, cwd, home, env, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) };
}
