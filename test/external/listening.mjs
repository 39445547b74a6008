import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const TOOLRACK = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Ends a child process, if it is still running, and waits for that. */
export async function stop(child, signal = "SIGTERM") {
  if (child.kill(signal)) await once(child, "exit");
}

/** Starts `toolrack serve --http 0`, and gives the process and its address once it listens. */
export function listening(args, { cwd, token, nodeFlags = [] }) {
  const child = spawn(process.execPath, [...nodeFlags, TOOLRACK, "serve", "--http", "0", ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, TOOLRACK_TOKEN: token },
    stdio: ["ignore", "ignore", "pipe"],
  });
  return new Promise((resolve, reject) => {
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
      const url = /listening on (http:\S+)\n/.exec(said)?.[1];
      if (url) resolve({ child, url });
    });
    child.on("exit", () => reject(new Error(`toolrack serve ended: ${said}`)));
  });
}
