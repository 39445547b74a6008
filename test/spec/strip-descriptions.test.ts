import { expect, test } from "vitest";
import { WIRE_IDS } from "../../src/core/wire-id.ts";
import { convertTools, stripDescriptions } from "../../src/index.ts";

const schemaWith = (said) => ({
  ...said,
  type: "object",
  properties: {
    description: { ...said, type: "string" },
    properties: { ...said, type: "object", properties: { default: { ...said, type: "string" } } },
    enum: { ...said, type: "array", items: { ...said, anyOf: [{ ...said, $ref: "#/$defs/description" }] } },
  },
  required: ["description"],
  $defs: { description: { ...said, type: "integer" } },
});

test("descriptions go, and names that are also keywords stay", () => {
  const schema = schemaWith({ description: "Words." });
  expect(stripDescriptions({ kind: "function", name: "a", description: "A.", inputSchema: schema })).toEqual({
    kind: "function",
    name: "a",
    inputSchema: schemaWith({}),
  });
  expect(schema.description).toBe("Words.");
});

test("literal values stay whole", () => {
  const value = { description: "data" };
  const schema = { enum: [value], const: value, default: value, examples: [value] };
  expect(stripDescriptions(schema)).toEqual(schema);
});

test.each(WIRE_IDS)("on %s, tools that differ only in their words come out equal", (wire) => {
  const stripped = (description) =>
    stripDescriptions(
      convertTools([{ name: "a", description, inputSchema: schemaWith({ description }) }], { wire }).tools,
    );
  expect(stripped("One.")).toEqual(stripped("Two."));
  expect(JSON.stringify(stripped("One."))).toMatch(/"description":\{"type":"string"\}/i);
});
