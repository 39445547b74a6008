import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { META } from "../../src/core/meta-keys.ts";
import { VERSION } from "../../src/core/version.ts";
import { needProgram } from "../support/programs.ts";

const env = { ...process.env, PYTHONPATH: "src", PYTHONDONTWRITEBYTECODE: "1" };
const run = (program, args, cwd) => promisify(execFile)(program, args, { cwd, env, timeout: 170_000 });

test.concurrent("the Python SDK's suite passes", { timeout: 180_000 }, async (context) => {
  const python = needProgram(context, "python3", "apt-get install python3");
  const { stderr } = await run(python, ["-W", "error", "-m", "unittest", "discover", "-s", "tests"], "sdk/python");
  expect(stderr).toMatch(/^\.+\n-+\nRan \d+ tests in .*\n\nOK\n$/);
});

test.concurrent("the Ruby SDK's suite passes", { timeout: 180_000 }, async (context) => {
  const ruby = needProgram(context, "ruby", "apt-get install ruby");
  // Minitest reports on stdout, which a rejection's message leaves out.
  const { stdout, stderr } = await run(ruby, ["-w", "-Ilib", "test/client_test.rb"], "sdk/ruby").catch(
    (error) => error,
  );
  expect(stdout).toMatch(/\n[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors, 0 skips/);
  expect(stderr).toBe("");
});

test.each([
  ["sdk/python/src/toolrack/_protocol.py"],
  ["sdk/ruby/lib/toolrack/protocol.rb", "sdk/ruby/lib/toolrack/version.rb"],
])("%s has the package's version and the server's keys", (...files) => {
  const source = files.map((file) => readFileSync(file, "utf8")).join("");
  expect(source).toContain(`VERSION = "${VERSION}"`);
  for (const key of Object.values(META)) expect(source).toContain(`"${key}"`);
});
