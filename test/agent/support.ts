import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { vi } from "vitest";
import fixtureTools from "../../fixtures/plans/tools/tools.mjs";
import { createRouter, defineTool, RegistryBuilder } from "../../src/index.ts";

export const TOOLS_DIR = resolve("fixtures/plans/tools");
export const TALLY = resolve("fixtures/plans/tally.yaml");
export const TALLY_OUTPUTS = {
  first: { total: 2 },
  look: { seen: 2, text: `Größe 2 in \${HOME}` },
  second: { total: 4 },
};

export const ref = (path: string) => `\${${path}}`;

export const tool = (name, run, traits = {}) =>
  defineTool({ name, description: name, input: { type: "object" }, run, ...traits });

export const routerOf = (tools, options = {}) =>
  createRouter(
    RegistryBuilder.empty()
      .add(...tools)
      .build(),
    options,
  );

export const fixtureRouter = (cwd) => routerOf(fixtureTools, { cwd });

/** A store of the test's own, which also shows that the interface needs no journal. */
export function listStore(records = []) {
  const append = async (record) => void records.push(JSON.parse(JSON.stringify(record)));
  return { records, open: async () => ({ ok: true, value: { records: [...records], append, close: async () => {} } }) };
}

/** The fixture tools' runs in a workspace. */
export function effectsIn(cwd) {
  const path = join(cwd, "effects.log");
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => line.split(" ")).map(([step, pid]) => ({ step, pid: Number(pid) }));
}

export const stepsRunIn = (cwd) => effectsIn(cwd).map(({ step }) => step);

export const until = (condition) => vi.waitUntil(condition, { timeout: 50_000, interval: 20 });
