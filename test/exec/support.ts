import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { buildSpecs, createRouter, toolsConfig } from "../../src/index.ts";
import { needProgram } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";

export const needBubblewrap = (context) => needProgram(context, "bwrap", "apt install bubblewrap");

/** For tests that run twice: unconfined, and in the sandbox. */
export const MODES = ["danger-full-access", "workspace-write"];

export const PATIENCE = { timeout: 30_000, interval: 20 };

/** A router with real shell tools, an empty home, and a user who gives `decision` to every question. */
export function conversation({ model = "gpt-5-codex", features = {}, decision = "deny", ...options } = {}) {
  const cwd = options.cwd ?? scratch();
  const asked = [];
  const events = [];
  const registry = buildSpecs(toolsConfig({ model, features: { unified_exec: true, ...features } })).build();
  const router = createRouter(registry, {
    cwd,
    sandbox: "danger-full-access",
    approve: (request) => {
      asked.push(request);
      return { decision };
    },
    onEvent: (event) => void (event.type === "output" && events.push(event)),
    ...options,
    shell: { ...options.shell, env: { HOME: scratch(), ...options.shell?.env } },
  });
  onTestFinished(() => router.close());
  const call = (name, args, more) => router.dispatch({ name, arguments: args }, more);
  const streamed = () => events.map((event) => event.text).join("");
  return {
    router,
    cwd,
    asked,
    events,
    call,
    streamed,
    bash: (script, args, more) => call("shell", { command: ["bash", "-c", script], timeout_ms: 50_000, ...args }, more),
    exec: (cmd, args, more) => call("exec_command", { cmd, login: false, yield_time_ms: 50_000, ...args }, more),
  };
}

/** What follows the header of a result in the text form. */
export const outputOf = (text) => text.slice(text.indexOf("Output:\n") + "Output:\n".length);

export const sessionIdOf = (text) => Number(/session ID (\d+)/.exec(text)[1]);

/** A long `sleep` that can be told from every other process on the machine. */
export function sleeper() {
  const command = `sleep 120.${randomInt(1e9, 1e10)}`;
  const runsIt = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `${command.replace(" ", "\0")}\0`;
    } catch {
      return false;
    }
  };
  const count = () => readdirSync("/proc").filter(runsIt).length;
  return { command, count, reaches: (wanted) => expect.poll(count, PATIENCE).toBe(wanted) };
}

/** Five sleepers: plain, deaf to signals, in a new session, orphaned in one, and in one with an empty environment. */
export const stubbornTree = (sleep) =>
  `${sleep} & (trap '' TERM INT HUP; exec ${sleep}) & setsid ${sleep} & (setsid ${sleep} &); setsid env -i ${sleep} & wait`;

export const descriptorCount = () => readdirSync("/dev/fd").length;

/** The test's own server, on a loopback port or at a socket's path. It greets each client. */
export async function listener(path?: string) {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on("error", () => {}).end("hello\n");
  });
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  onTestFinished(() => void server.close());
  return { port: server.address().port, connections: () => connections };
}

export const connectScript = (port) => `cat < /dev/tcp/127.0.0.1/${port}`;
