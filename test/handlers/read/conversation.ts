import { onTestFinished } from "vitest";
import { buildSpecs, createRouter, toolsConfig } from "../../../src/index.ts";
import { scratch } from "../../support/scratch.ts";

const registry = buildSpecs(toolsConfig({ model: "test-gpt-5-codex" })).build();

/** Calls one built-in through a real router, in a folder that holds `files`. */
export function conversation(name: string, files = {}, options = {}) {
  const cwd = scratch(files);
  const router = createRouter(registry, { cwd, ...options });
  onTestFinished(() => router.close());
  return { cwd, call: (args, signal?) => router.dispatch({ name, arguments: args }, { signal }) };
}
