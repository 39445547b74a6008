import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { FAMILIES } from "../src/config/families.ts";
import { buildSpecs, createRouter, stripDescriptions, toolsConfig } from "../src/index.ts";

const MODELS = [...FAMILIES.map(({ family, example }) => [family.id, example]), ["unknown", "my-own-model"]];

const names = (model, features, options) =>
  buildSpecs(toolsConfig({ model, features }), options)
    .build()
    .list()
    .map((tool) => tool.name);

// Update with `npx vitest run test/build-specs.test.ts --update`.
test.each(MODELS)("the family %s has its tools", async (id, model) => {
  const config = toolsConfig({ model });
  const { wire } = config.family;
  const tools = stripDescriptions(createRouter(buildSpecs(config).build(), { wire }).specs());
  const snapshot = JSON.stringify({ wire, parallelToolCalls: config.parallelToolCalls, tools }, undefined, 2);
  await expect(`${snapshot}\n`).toMatchFileSnapshot(`../fixtures/families/${id}.json`);
});

test("no snapshot outlives its family", () => {
  expect(MODELS.map(([id]) => `${id}.json`)).toEqual(expect.arrayContaining(readdirSync("fixtures/families")));
});

test("unified_exec goes before the family's shell, and streamable_shell replaces it", () => {
  const quiet = { plan_tool: false, view_image_tool: false };
  expect(names("o3", { ...quiet, unified_exec: true })).toEqual(["exec_command", "write_stdin", "shell"]);
  expect(names("o3", { ...quiet, unified_exec: true, streamable_shell: true })).toEqual([
    "exec_command",
    "write_stdin",
  ]);
  expect(names("o3", { ...quiet, unified_exec: true, shell_tool: false })).toEqual([]);
});

test("a server brings the resource tools, and its own come last", () => {
  const mcp = [{ name: "docs", tools: [{ name: "search" }], call: async () => ({ content: [] }) }];
  expect(names("gpt-5-codex", { web_search_request: true }, { mcp })).toEqual([
    "shell",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
    "update_plan",
    "apply_patch",
    "web_search",
    "view_image",
    "mcp__docs__search",
  ]);
});

test("a wrong argument is refused, where it would have cost the servers' tools in silence", () => {
  const config = toolsConfig({ model: "o3" });
  const servers = [{ name: "a", tools: [{ name: "b" }], call: async () => ({}) }];
  expect(() => buildSpecs({ model: "o3" })).toThrow("toolsConfig({ model })");
  for (const options of [servers, { servers }, { mcpServers: servers }]) {
    expect(() => buildSpecs(config, options)).toThrow("{ mcp: mcp.servers }");
  }
});
