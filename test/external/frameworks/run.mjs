// Runs the tests of this folder, on Node 22, with the built package placed beside the frameworks as a user has it.
import { spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";

const here = import.meta.dirname;
const installed = join(here, "node_modules/toolrack");
// A link would not do: Node would look for the frameworks beside its target.
rmSync(installed, { recursive: true, force: true });
for (const name of ["package.json", "dist"])
  cpSync(join(here, "../../..", name), join(installed, name), { recursive: true });

// No key, address or tracing setting of the caller's reaches a framework.
const env = { PATH: process.env.PATH, OPENAI_AGENTS_DISABLE_TRACING: "1", LANGSMITH_TRACING: "false" };
const args = ["--test-reporter=spec", ...process.argv.slice(2), "adapters.test.mjs"];
process.exitCode =
  spawnSync(process.execPath, args, { cwd: here, env, stdio: "inherit", timeout: 180_000 }).status ?? 1;
