import { Type } from "typebox";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ConfigError, createRouter, defineTool, RegistryBuilder, toolError, toolResult } from "../src/index.ts";
import { errorOf, textOf, unwrap } from "./support/results.ts";

const define = (parts) =>
  defineTool({ name: "t", description: "", input: { type: "object" }, run: () => "", ...parts });
const call = (parts, args = {}) =>
  createRouter(RegistryBuilder.empty().add(define(parts)).build()).dispatch({ name: "t", arguments: args });

describe.each([
  ["TypeBox", Type.Object({ count: Type.Integer({ minimum: 1 }) })],
  ["JSON Schema", { type: "object", properties: { count: { type: "integer", minimum: 1 } }, required: ["count"] }],
  ["zod", z.object({ count: z.int().min(1) })],
])("with %s", (_, schema) => {
  test("the spec holds JSON Schema", () => {
    expect(define({ input: schema }).spec.inputSchema).toMatchObject({
      type: "object",
      properties: { count: { type: "integer", minimum: 1 } },
      required: ["count"],
    });
  });

  test("arguments are checked before run", async () => {
    const parts = { input: schema, run: ({ count }) => "x".repeat(count) };
    expect(textOf(await call(parts, { count: 2 }))).toBe("xx");
    const error = errorOf(await call(parts, { count: 0 }));
    expect(error).toMatchObject({ kind: "invalid-arguments", message: expect.stringContaining("count") });
  });

  test("output is checked after run", async () => {
    expect(unwrap(await call({ output: schema, run: () => ({ count: 1 }) })).structuredContent).toEqual({ count: 1 });
    expect(errorOf(await call({ output: schema, run: () => ({ count: 0 }) })).kind).toBe("invalid-output");
  });
});

test("zod's defaults, transforms and refinements apply", async () => {
  const input = z.object({
    tags: z.string().transform((text) => text.split(",")),
    size: z
      .int()
      .refine((size) => size % 2 === 0, "must be even")
      .default(10),
  });
  const parts = { input, run: (args) => args };
  expect(unwrap(await call(parts, { tags: "a,b" })).structuredContent).toEqual({ tags: ["a", "b"], size: 10 });
  expect(errorOf(await call(parts, { tags: "a", size: 3 })).message).toContain("size: must be even");
});

test("run may return blocks or an error", async () => {
  const link = { type: "resource_link", uri: "file:///a", name: "a" };
  expect(unwrap(await call({ run: () => toolResult(["See:", link], { n: 1 }) }))).toEqual({
    content: [{ type: "text", text: "See:" }, link],
    structuredContent: { n: 1 },
  });
  expect(errorOf(await call({ run: () => toolError("No.", "denied") }))).toEqual({ kind: "denied", message: "No." });
});

test("a tool does not change with the lists that it was given", () => {
  const capabilities = ["read"];
  const tool = define({ capabilities });
  capabilities.push("edit");
  expect(tool.capabilities).toEqual(["read"]);
  expect(Object.isFrozen(tool)).toBe(true);
});

test.each([
  [{ name: "" }, "needs a name"],
  [{ description: undefined }, "needs a description"],
  [{ run: undefined }, "needs a run function"],
  [{ input: undefined }, "input must be"],
  [{ input: { query: z.string() } }, "z.object"],
  [{ input: { query: Type.String() } }, "Type.Object"],
  [{ input: z.object({ when: z.date() }) }, "no JSON Schema form"],
  [{ capabilities: "read" }, "list of strings"],
  [{ timeoutMs: 0 }, "above zero"],
  [{ needApproval: true }, 'Did you mean "needsApproval"?'],
])("a faulty definition is refused (%#)", (parts, message) => {
  expect(() => define(parts)).toThrow(ConfigError);
  expect(() => define(parts)).toThrow(message);
});
