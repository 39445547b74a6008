import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { onTestFinished } from "vitest";

export const BIN = resolve("dist/cli/main.js");

/** Starts the built command. `done` resolves once it has exited and its output has ended. */
export function startCli(args: string[], { cwd = undefined, input = "", env = process.env } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env });
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  return { child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export const runCli = (args: string[], options = {}) => startCli(args, options).done;
