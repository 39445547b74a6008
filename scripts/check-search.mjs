// Holds the figures of docs/search.md, on data that is kept outside the repository.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { checkTools } from "../../shared/checks/provider-rules.mjs";
import { buildSpecs, createRouter, defineTool, toolsConfig } from "../dist/index.js";

const read = (path) => JSON.parse(readFileSync(new URL(`../../shared/data/${path}`, import.meta.url), "utf8"));
const search = async (router, query, limit) =>
  (await router.dispatch({ name: "tool_search", arguments: { query, limit } })).value.structuredContent.tools;
const configFor = (model, tool_search) => toolsConfig({ model, features: { tool_search, code_mode: false } });

const mcp = readdirSync(new URL("../../shared/data/servers", import.meta.url)).map((file) => ({
  name: file.replace(".json", ""),
  tools: read(`servers/${file}`).tools,
  call: async () => ({ content: [] }),
}));
const whole = JSON.stringify(
  createRouter(buildSpecs(configFor("gpt-5", false), { mcp }).build(), { wire: "anthropic" }).specs(),
).length;
const QUERIES = [
  "create a pull request",
  "list kubernetes pods",
  "draw a bar chart",
  "update a collection",
  "iam user policy",
];

const shares = {};
for (const model of ["gpt-5.5", "claude-sonnet-4-5"]) {
  const registry = buildSpecs(configFor(model, true), { mcp }).build();
  for (const wire of ["openai-responses", "openai-chat", "anthropic", "gemini", "gemini-openapi", "bedrock", "mcp"]) {
    for (const strict of [false, true]) {
      const router = createRouter(registry, { wire, strict });
      const broken = () =>
        checkTools(wire.replace("-openapi", ""), router.specs()).filter(({ rule }) => rule !== "description-over-1024");
      const share = JSON.stringify(router.specs().filter((tool) => !tool.defer_loading)).length / whole;
      shares[wire] = Math.max(shares[wire] ?? 0, Number((100 * share).toFixed(2)));
      assert.ok(share <= 0.02, `${model} on ${wire} sends ${share} of the whole`);
      assert.deepEqual(broken(), []);
      for (const query of QUERIES) {
        assert.ok((await search(router, query, 50)).length > 0);
        assert.deepEqual(broken(), []);
      }
    }
  }
}
console.log(`The first request, in percent of all ${Math.round(whole / 1000)} kB:`, shares);

const { tools, queries } = read("tool-search.json");
const asTool = ([name, description]) => defineTool({ name, description, input: { type: "object" }, run: () => "" });
const router = createRouter(
  buildSpecs(configFor("gpt-5", true))
    .add(...Object.entries(tools).map(asTool))
    .build(),
);
let hits = 0;
for (const [query, wanted] of queries) if ((await search(router, query, 5)).some(({ name }) => name === wanted)) hits++;
console.log(`Recall at 5: ${(hits / queries.length).toFixed(3)}`);
assert.ok(hits / queries.length >= 0.63);

const copies = Array.from({ length: 15 }, (_, n) =>
  mcp.map((server) => ({ ...server, name: `${server.name}${n}` })),
).flat();
const large = createRouter(buildSpecs(configFor("gpt-5", true), { mcp: copies }).build());
const timed = async (query) => {
  const start = performance.now();
  await search(large, query, 8);
  return Math.round(performance.now() - start);
};
const first = await timed(QUERIES[0]);
const later = [];
for (const query of QUERIES) later.push(await timed(query));
console.log(`${large.registry.list().length} tools: ${first} ms to index and search once, then ${later.join(", ")} ms`);
