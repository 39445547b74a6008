import { expect, test } from "vitest";
import { RequestView } from "../../src/console/catalogue.ts";
import { buildSpecs, createRouter, defineTool, toolsConfig } from "../../src/index.ts";
import { unwrap } from "../support/results.ts";

const input = { type: "object", properties: { id: { type: "string" } } };

function viewOf(model, count, { features, wire, router = {} } = {}) {
  const tools = Array.from({ length: count }, (_, n) =>
    defineTool({ name: `tool_${n}`, description: "Does a thing.", input, run: () => "done" }),
  );
  const registry = buildSpecs(toolsConfig({ model, features }))
    .add(...tools)
    .build();
  const view = new RequestView(registry, { wire, strict: false }, router);
  return { registry, view, catalogue: view.catalogue([]) };
}

test.each([
  ["gpt-5-codex", 130, { wire: "openai-chat" }, "search", false],
  ["gpt-5.5", 3, { features: { tool_search: true } }, "search", false],
  ["gpt-5.5", 3, { features: { tool_search: true }, wire: "mcp" }, "search", false],
  ["claude-sonnet-4-5", 3, { features: { tool_search: true } }, "deferred", false],
  ["gpt-5.6-sol", 3, {}, "search", true],
  ["gpt-5.6-sol", 3, { features: { tool_search: false } }, "script", true],
])("%s with %i tools and %j reaches them by %s", (model, count, options, reach, forScripts) => {
  const { view, catalogue } = viewOf(model, count, options);
  expect(catalogue.tooMany).toBeNull();
  expect(catalogue.tools.filter(({ setAside }) => setAside !== null)).toEqual([]);
  const detail = unwrap(view.detail("tool_0"));
  expect(detail).toMatchObject({ reach, tokens: null, sent: { forScripts } });
  expect(detail.sent.declaration).toContain("tool_0");
});

test("the tools with a cost are those of the router's request", () => {
  const { registry, view, catalogue } = viewOf("gpt-5-codex", 130, { wire: "openai-chat" });
  const sent = createRouter(registry, { wire: "openai-chat" }).specs();
  const costed = catalogue.tools.filter(({ tokens }) => tokens !== null);
  expect(costed.map(({ name }) => name).sort()).toEqual(sent.map((tool) => tool[tool.type].name).sort());
  expect(unwrap(view.detail("tool_search")).isAdded).toBe(true);
  expect(catalogue.searchNote).toContain("130 tools wait");
});

test("with search turned off, too many tools are said to be so", () => {
  expect(viewOf("gpt-5-codex", 130, { wire: "openai-chat", router: { search: false } }).catalogue.tooMany).toContain(
    "at most 128",
  );
});
