import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { vi } from "vitest";
import { startCli } from "../cli/run-cli.ts";
import { scratch } from "../support/scratch.ts";

export const SAMPLE_TOOLS = ["--tools-dir", resolve("fixtures/console/tools")];
export const ACME_HOST = ["--hosts-dir", resolve("fixtures/console/hosts")];

/** A throwaway `home/` and `work/`, and an environment that inherits nothing but the PATH. */
export function placeWith(files = {}) {
  const root = scratch(files);
  const [home, cwd] = [join(root, "home"), join(root, "work")];
  for (const dir of [home, cwd]) mkdirSync(dir, { recursive: true });
  const folders = { CONFIG: ".config", DATA: ".local/share", STATE: ".local/state", CACHE: ".cache" };
  const xdg = Object.entries(folders).map(([name, folder]) => [`XDG_${name}_HOME`, join(home, folder)]);
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...Object.fromEntries(xdg) };
  return { root, cwd, env, read: (path) => readFileSync(join(root, path), "utf8") };
}

/** Starts the built command, and waits for its address. The `browser` named `recorder` keeps what it is given. */
export async function startConsole(args = [], files = {}, browser = undefined) {
  const place = placeWith(files);
  writeFileSync(join(place.root, "recorder"), '#!/bin/sh\nprintf %s "$1" > opening && mv opening opened\n', {
    mode: 0o755,
  });
  const env = { ...place.env, ...(browser && { BROWSER: join(place.root, browser) }) };
  const cli = startCli(["console", ...(browser ? [] : ["--no-open"]), ...args], { cwd: place.cwd, env });
  const printed = () => /^(http\S+)\n/.exec(cli.output.stdout)?.[1] ?? Promise.reject(new Error(cli.output.stderr));
  const url = await vi.waitFor(printed, { timeout: 30_000, interval: 20 });
  const { origin, hash } = new URL(url);
  const token = hash.replace("#token=", "");
  const post = (route, body = {}, headers = {}) =>
    fetch(`${origin}/api/${route}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const ask = async (route, body) => (await post(route, body)).json();
  const opened = () => vi.waitFor(() => place.read("work/opened"), 20_000);
  return { ...place, ...cli, opened, url, origin, token, post, ask };
}

/** The text of a saved tools/list. */
export const savedTools = (count, ...more) =>
  JSON.stringify([
    ...Array.from({ length: count }, (_, n) => ({
      name: `tool_${n}`,
      description: "Does a thing. ".repeat(1 + (n % 7)),
      inputSchema: { type: "object", properties: { id: { type: "string" } } },
    })),
    ...more,
  ]);
