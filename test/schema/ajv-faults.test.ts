import { expect, test } from "vitest";
import { errorOf, unwrap } from "../support/results.ts";
import { convert, object } from "./targets.ts";

test.each(["valueOf", "toString", "constructor", "__proto__"])("a key named %s is compared as data", (key) => {
  const holding = (item) => ({ [key]: [item] });
  const send = (schema, a) => convert(object({ a: schema }), "openai").from({ a });
  for (const schema of [{ const: holding(1) }, { enum: [holding(1), "b"] }]) {
    expect(unwrap(send(schema, holding(1))).arguments).toEqual({ a: holding(1) });
    expect(errorOf(send(schema, holding(2))).kind).toBe("invalid-arguments");
  }
  const unique = { type: "array", uniqueItems: true };
  expect(unwrap(send(unique, [holding(1), holding(2)])).arguments.a).toHaveLength(2);
  expect(errorOf(send(unique, [holding(1), holding(1)])).kind).toBe("invalid-arguments");
});

test("uniqueItems names the repeat, whatever the order of keys or the length of the list", () => {
  const send = (a, items = {}) =>
    convert(object({ a: { type: "array", items, uniqueItems: true } }), "openai").from({ a });
  const many = Array.from({ length: 30_000 }, (_, n) => ({ n, m: 0 }));
  expect(unwrap(send(many)).arguments.a).toHaveLength(many.length);
  expect(errorOf(send([...many, { m: 0, n: 7 }])).message).toContain("7 and 30000");
  expect(unwrap(send([1, "1", [1], null, "null"])).arguments.a).toHaveLength(5);
  expect(errorOf(send(["__proto__", "__proto__"], { type: "string" })).message).toContain("0 and 1");
});

test.each([
  { $ref: "#/$defs/d" },
  { anyOf: [{ $ref: "#/$defs/d" }, object({ z: {} })] },
  { if: { required: ["z"] }, else: { $ref: "#/$defs/d" } },
])("patternProperties beside %j that fails gives the error", (beside) => {
  const $defs = { d: { patternProperties: { "^n": { type: "integer" } } } };
  const a = { ...beside, patternProperties: { "^[np]": {} }, unevaluatedProperties: false };
  const tool = convert(object({ a }, ["a"], { $defs }), "mcp");
  expect(unwrap(tool.from({ a: { n: 1, p: 1 } })).arguments).toEqual({ a: { n: 1, p: 1 } });
  expect(errorOf(tool.from({ a: { n: "x", p: 1 } })).kind).toBe("invalid-arguments");
  expect(errorOf(tool.from({ a: { n: 1, q: 1 } })).kind).toBe("invalid-arguments");
});

test.each(["properties", "patternProperties", "dependentSchemas", "dependencies"])(
  "a lone surrogate under %s, which Ajv cannot compile, sets the tool aside",
  (slot) => {
    const { skipped } = convert({ type: "object", [slot]: { "\ud800": { type: "object" } } }, "openai");
    expect(skipped[0].error.message).toContain("lone surrogate");
  },
);
