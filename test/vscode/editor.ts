import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { vi } from "vitest";
import { WebSocketServer } from "ws";
import type { Place } from "../faces/face.ts";

export type Editor = Awaited<ReturnType<typeof startEditor>>;

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "git.enabled": false,
  "toolrack.toolsDirs": ["tools"],
};

/** conda-forge's wrapper takes whichever Node is on PATH, so its own is named. */
function commandFor(program: string) {
  const prefix = join(realpathSync(program), "../..");
  const entry = join(prefix, "share/code-server/out/node/entry.js");
  return existsSync(entry) ? [join(prefix, "bin/node"), entry] : [program];
}

/** The probe's end of the line. It is also the editor's proxy, and refuses whatever is meant for another host. */
async function listenForProbe() {
  const server = createServer((_request, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  const sockets = new WebSocketServer({ server });
  await once(server, "listening");
  const waiting = new Map();
  const connected = once(sockets, "connection").then(([socket]) =>
    socket.on("message", (text) => {
      const { id, value, error } = JSON.parse(text);
      waiting.get(id)(error ? Promise.reject(Object.assign(new Error(), error)) : value);
    }),
  );
  return {
    address: `127.0.0.1:${server.address().port}`,
    connected,
    async ask(action: string, ...args) {
      const socket = await connected;
      const id = waiting.size;
      return new Promise((resolve) => {
        waiting.set(id, resolve);
        socket.send(JSON.stringify({ id, action, args }));
      });
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
    },
  };
}

/**
 * Builds the .vsix, installs it in a real code-server, and opens `place` there, not yet trusted.
 * `defer` is given the end of each thing as soon as it has started.
 */
export async function startEditor(place: Place, programs: { codeServer: string; browser: string }, defer) {
  const [vsix, data, extensions] = ["toolrack.vsix", "data", "extensions"].map((name) => join(place.root, name));
  const probe = await listenForProbe();
  defer(probe.close);
  const proxy = `http://${probe.address}`;
  const env = {
    ...place.env,
    PATH: join(place.root, "bin") + delimiter + place.env.PATH,
    EXTENSIONS_GALLERY: "{}",
    PROBE_URL: `ws://${probe.address}`,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: "127.0.0.1",
  };
  const [program, ...args] = [
    ...commandFor(programs.codeServer),
    "--user-data-dir",
    data,
    "--extensions-dir",
    extensions,
  ];
  // The machine's ripgrep must not stand in for the extension's.
  mkdirSync(join(place.root, "bin"));
  writeFileSync(join(place.root, "bin/rg"), "#!/bin/sh\nexit 9\n", { mode: 0o755 });
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  cpSync("fixtures/vscode-probe", join(extensions, "test.probe-1.0.0"), { recursive: true });
  await promisify(execFile)(process.execPath, ["editors/vscode/build.mjs", vsix]);
  await promisify(execFile)(program, [...args, "--install-extension", vsix], { env, cwd: place.root });

  const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const server = spawn(program, [...args, ...flags], { env, cwd: place.root, detached: true });
  const exited = once(server, "exit");
  defer(() => server.exitCode ?? (process.kill(-server.pid, "SIGKILL") && exited));
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));

  const browser = await chromium.launch({
    executablePath: programs.browser,
    env: place.env,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  defer(() => browser.close());
  const url = await vi.waitFor(
    () => /listening on (http:\S+)/.exec(log)?.[1] ?? Promise.reject(new Error(`code-server did not start:\n${log}`)),
    60_000,
  );
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(`${url}?folder=${encodeURIComponent(place.cwd)}`);
  await probe.connected;

  const panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  let keys = 0;
  return {
    page,
    panel,
    ask: probe.ask,

    /** Calls a Language Model Tool, as another extension would. */
    invoke(name: string, input: object, signal?: AbortSignal) {
      const key = ++keys;
      signal?.addEventListener("abort", () => probe.ask("cancel", key));
      return probe.ask("invoke", key, name, input);
    },

    /** Fills in the panel's form, runs it, and gives the call's card. */
    async run(name: string, args: object | string) {
      await probe.ask("command", "toolrack.open");
      await panel.getByLabel("Tool", { exact: true }).selectOption(name);
      const cards = panel.locator("article");
      const before = await cards.count();
      await panel.getByLabel("Arguments (JSON)").fill(typeof args === "string" ? args : JSON.stringify(args));
      await panel.getByRole("button", { name: "Run" }).click();
      await cards.nth(before).waitFor({ state: "attached" });
      return cards.first();
    },
  };
}
