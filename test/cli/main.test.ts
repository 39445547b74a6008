import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { VERSION } from "../../src/core/version.ts";
import { BIN, runCli } from "./run-cli.ts";

test("--version prints only the version", async () => {
  expect(await runCli(["--version"])).toEqual({ code: 0, stdout: `${VERSION}\n`, stderr: "" });
});

test("every command's help has examples", async () => {
  const { stdout, code } = await runCli(["--help"]);
  const commands = stdout.match(/(?<=Commands:[\s\S]*^ {2})(?!help|toolrack)[a-z-]+/gm);
  expect(code).toBe(0);
  expect(commands).toEqual(expect.arrayContaining(["dump", "models", "call", "apply-patch"]));
  for (const command of commands) expect((await runCli([command, "--help"])).stdout).toMatch(/\nExamples?:\n/);
});

test("--help loads no package but commander", () => {
  const args = ["--import", "./fixtures/package-user/trace.mjs", BIN, "--help"];
  const loaded = spawnSync(process.execPath, args, { encoding: "utf8" }).stdout.match(/(?<=node_modules\/)[^/]+/g);
  expect(new Set(loaded)).toEqual(new Set(["commander"]));
});

test.each([
  [[], "Usage: toolrack"],
  [["dumb"], "Did you mean dump?"],
  [["dump"], "There are no tools. Give --model"],
  [["dump", "--modl", "o3"], "Did you mean --model?"],
  [["dump", "-m", "o3", "--wire", "openai"], "openai-responses"],
  [["dump", "-m", "o3", "--enable", "web_search"], 'Did you mean "web_search_request"?'],
  [["dump", "-m", "o3", "--enable", "modes", "--disable", "modes"], "both --enable and --disable"],
  [["dump", "--tools", "absent.json", "--enable", "modes"], "need --model"],
  [["dump", "--tools", "absent.json"], "absent.json"],
  [["dump", "--mcp-config", "absent.json"], "absent.json"],
  [["call", "shell", "-m", "o3", "--args", "{command: 1}"], "--args, line 1, column 2"],
  [["call", "shell", "-m", "o3", "--args", "[]"], "must be a JSON object"],
  [["call", "shell", "-m", "o3", "--cwd", "absent"], "--cwd must be a folder"],
  [["call", "shel", "-m", "o3"], 'Did you mean "shell"?'],
  [["call", "shell", "-m", "o3"], "command"],
])("%j is a wrong call", async (args, message) => {
  const { code, stdout, stderr } = await runCli(args);
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(stderr).not.toMatch(/^\s+at /m);
});
