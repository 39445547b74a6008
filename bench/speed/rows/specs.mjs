import assert from "node:assert/strict";
import { buildSpecs, createRouter, toolsConfig } from "toolrack";
import { race, timed, timedEach } from "../race.mjs";
import { freshTools } from "../real-tools.mjs";

function freshRouter() {
  const mcp = [{ name: "bench", tools: freshTools(1000), call: async () => ({ content: [] }) }];
  const config = toolsConfig({ model: "gpt-5", features: { tool_search: false } });
  return createRouter(buildSpecs(config, { mcp }).build(), { wire: "openai-responses", strict: true });
}

const used = freshRouter();
const first = used.specs();
assert.ok(first.length >= 1000);
await race(
  "specs() of 1,000 tools, strict",
  {
    async "The first turn"() {
      const router = freshRouter();
      const sample = await timed(() => router.specs());
      await router.close();
      return sample;
    },
    async "The next turn"() {
      const sample = await timedEach(100, () => used.specs());
      const converted = sample.value.filter((spec, index) => spec.parameters !== first[index].parameters);
      return { ...sample, note: `${converted.length} schemas converted again` };
    },
  },
  { rounds: 7, unit: "µs" },
);
await used.close();
