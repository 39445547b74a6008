import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ConfigError, convertTools, TooManyToolsError } from "../../src/index.ts";
import { errorOf, unwrap } from "../support/results.ts";
import { declarationsIn, object, registryOf, registryOfSpecs, routerOn, tool, WIRES } from "./support.ts";

const string = { type: "string" };
const numbered = (count, inputSchema = object()) =>
  Array.from({ length: count }, (_, n) => ({ name: `t${n}`, inputSchema }));
const fields = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, schema]));
const kindsOf = (router) => router.notes().map(({ tool, kind }) => `${tool}: ${kind}`);

describe("exact values", () => {
  const schema = object({ q: string });
  const closed = { ...schema, additionalProperties: false };
  const named = { name: "find", description: "A tool." };
  test.for([
    ["openai-responses", false, { type: "function", ...named, parameters: schema, strict: false }],
    ["openai-responses", true, { type: "function", ...named, parameters: closed, strict: true }],
    ["openai-chat", false, { type: "function", function: { ...named, parameters: schema, strict: false } }],
    ["openai-chat", true, { type: "function", function: { ...named, parameters: closed, strict: true } }],
    ["anthropic", false, { ...named, input_schema: schema }],
    ["anthropic", true, { ...named, input_schema: closed, strict: true }],
    ["gemini", true, { functionDeclarations: [{ ...named, parametersJsonSchema: schema }] }],
    ["gemini-openapi", true, { functionDeclarations: [{ ...named, parameters: schema }] }],
    ["bedrock", false, { toolSpec: { ...named, inputSchema: { json: schema } } }],
    ["bedrock", true, { toolSpec: { ...named, inputSchema: { json: closed }, strict: true } }],
    ["mcp", true, { ...named, inputSchema: schema }],
  ])("%s, strict: %s", ([wire, strict, declared]) => {
    expect(routerOn(wire, registryOf(tool("find", schema)), { strict }).specs()).toEqual([declared]);
    expect(convertTools([{ ...named, inputSchema: schema }], { wire, strict }).tools).toEqual([declared]);
  });

  test.for(WIRES)("%s sends no empty description, and nothing for no tools", (wire) => {
    expect(declarationsIn(convertTools(numbered(1), { wire }).tools)[0]).not.toHaveProperty("description");
    expect(convertTools([], { wire }).tools).toEqual([]);
  });

  test("a tool without arguments has no `parameters` on gemini-openapi", () => {
    expect(convertTools(numbered(1), { wire: "gemini-openapi" }).tools).toEqual([
      { functionDeclarations: [{ name: "t0" }] },
    ]);
  });
});

describe.for(WIRES)("names on %s", (wire) => {
  const legal =
    wire === "mcp" ? /^[\w.-]{1,128}$/ : wire.startsWith("gemini") ? /^[A-Za-z_][\w.-]{0,63}$/ : /^[\w-]{1,64}$/;
  const convert = (names) =>
    convertTools(
      names.map((name) => ({ name })),
      { wire },
    );
  const sentNames = (names) => declarationsIn(convert(names).tools).map(({ name }) => name);

  test("are legal, distinct, independent of order, and mapped back", () => {
    const unit = fc.constantFrom("a", "1", "_", ".", "/", " ", "é", "搜", "😀", "\n", "-", "x".repeat(62));
    const name = fc.oneof(fc.string({ unit, minLength: 1, maxLength: 4 }), fc.constantFrom("__proto__", "constructor"));
    fc.assert(
      fc.property(fc.uniqueArray(name, { maxLength: 12 }), (names) => {
        const sent = sentNames(names);
        const { fromWire } = convert(names);
        expect(sent.filter((each) => !legal.test(each))).toEqual([]);
        expect(sentNames(names.toReversed()).toReversed()).toEqual(sent);
        expect(sent.map((each) => unwrap(fromWire({ name: each })).name)).toEqual(names);
        for (const [index, each] of names.entries()) if (legal.test(each)) expect(sent[index]).toBe(each);
      }),
    );
  });
});

test("renamed tools have the same names in every run", () => {
  const names = ["mail.send", "mail_send", "mail/list", `mcp__${"accounting_".repeat(6)}_close_the_year`, "搜索"];
  const { tools, notes } = convertTools(
    names.map((name) => ({ name })),
    { wire: "openai-responses" },
  );
  expect(tools.map(({ name }) => name)).toMatchInlineSnapshot(`
    [
      "mail_send_b72927ae",
      "mail_send",
      "mail_list",
      "mcp__accounting_acco_ounting_accounting__close_the_year_10d5c046",
      "__44ce7ae9",
    ]
  `);
  expect(notes.filter(({ kind }) => kind === "renamed").map(({ tool }) => tool)).toEqual(names.toSpliced(1, 1));
});

test("a name does not shift when its rival is hidden", () => {
  const registry = registryOf(tool("a/b"), { ...tool("a_b"), scopes: ["admin"] });
  const [all, some] = [undefined, []].map((scopes) => routerOn("anthropic", registry, { scopes }).specs());
  expect(some).toEqual([all[0]]);
});

describe("strict budgets", () => {
  const strictness = (wire, tools) =>
    declarationsIn(convertTools(tools, { wire, strict: true }).tools).map(({ strict }) => strict === true);
  const withSchemas = (...schemas) => schemas.map((inputSchema, n) => ({ name: `t${n}`, inputSchema }));

  test.for(["anthropic", "bedrock"])("on %s they hold for the request, and earlier tools come first", (wire) => {
    const optional = (count) => object({ inner: object(fields(count, string), []) });
    const unions = (count) => object(fields(count, { type: ["string", "integer"] }));
    expect(strictness(wire, numbered(21))).toEqual([...Array(20).fill(true), false]);
    expect(strictness(wire, withSchemas(optional(20), optional(5), optional(4), optional(1)))).toEqual([
      true,
      false,
      true,
      false,
    ]);
    expect(strictness(wire, withSchemas(unions(17), unions(16), unions(1)))).toEqual([false, true, false]);
    expect(
      convertTools(numbered(21), { wire, strict: true }).notes.filter(({ kind }) => kind === "non-strict"),
    ).toEqual([
      { tool: "t20", path: "#", kind: "non-strict", message: expect.stringContaining("over 20 strict tools") },
    ]);
  });

  test.for(["openai-responses", "openai-chat"])("on %s they hold for each schema", (wire) => {
    const choice = (count, width = 1) =>
      object({ pick: { enum: Object.keys(fields(count)).map((word) => word.padEnd(width, "x")) } });
    const schemas = [
      choice(1000),
      choice(1001),
      choice(250, 61),
      choice(251, 61),
      object(fields(5000, string)),
      object(fields(5001, string)),
    ];
    expect(strictness(wire, withSchemas(...schemas))).toEqual([true, false, true, false, true, false]);
  });
});

test.for([
  ["openai-chat", 128],
  ["gemini", 512],
  ["gemini-openapi", 512],
])("%s takes %i tools, and more is an error", ([wire, most]) => {
  expect(declarationsIn(convertTools(numbered(most), { wire }).tools)).toHaveLength(most);
  expect(() => convertTools(numbered(most + 1), { wire })).toThrow(TooManyToolsError);
  const router = routerOn(wire, registryOf(...numbered(most + 1).map(({ name }) => tool(name))), { search: false });
  expect(() => router.specs()).toThrow(`at most ${most} tools in a request, and there are ${most + 1}`);
});

test("a description is cut only on request, and never inside a character", () => {
  const tools = [{ name: "a", description: `abc${"😀".repeat(2000)}` }];
  expect(convertTools(tools, { wire: "anthropic" }).tools[0].description).toBe(tools[0].description);
  const cut = convertTools(tools, { wire: "anthropic", maxDescriptionLength: 7 });
  expect([cut.tools[0].description, cut.notes[0].kind]).toEqual(["abc😀…", "omitted"]);
  for (const maxDescriptionLength of [0, Number.NaN, "9"])
    expect(() => routerOn("anthropic", registryOf(), { maxDescriptionLength })).toThrow(ConfigError);
});

describe("web search", () => {
  const search = { kind: "web-search", name: "search" };
  const plain = (name) => ({ kind: "function", name, inputSchema: object() });

  test.for([
    ["openai-responses", [{ type: "web_search" }]],
    ["anthropic", [{ type: "web_search_20250305", name: "web_search" }]],
    ["gemini", [{ googleSearch: {} }]],
    ["gemini-openapi", [{ googleSearch: {} }]],
    ["openai-chat", []],
    ["bedrock", []],
    ["mcp", []],
  ])("on %s is the provider's own, once, or a note", ([wire, declared]) => {
    const router = routerOn(wire, registryOfSpecs(search, { ...search, name: "again" }));
    expect(router.specs()).toEqual(declared);
    expect(kindsOf(router)).toEqual(["search: omitted", "again: omitted"].slice(declared.length));
  });

  test("beside functions on Gemini, it comes with a caveat", () => {
    const router = routerOn("gemini", registryOfSpecs(search, plain("f")));
    expect(router.specs().map(Object.keys)).toEqual([["functionDeclarations"], ["googleSearch"]]);
    expect(router.notes()).toMatchObject([
      { kind: "caveat", message: expect.stringContaining("includeServerSideToolInvocations") },
    ]);
  });

  test("on Anthropic it gives way to a function of its name", () => {
    const router = routerOn("anthropic", registryOfSpecs(search, plain("web_search")));
    expect(router.specs()).toEqual([{ name: "web_search", description: "A tool.", input_schema: expect.anything() }]);
    expect(kindsOf(router)).toEqual(["search: omitted"]);
  });
});

describe("convertTools", () => {
  test.for(WIRES)("on %s sets malformed entries aside, and the others go on", (wire) => {
    const entries = [
      null,
      "text",
      {},
      { name: 4 },
      { name: "bad", inputSchema: "{" },
      { name: "good", description: 5 },
      { name: "good" },
    ];
    const { tools, skipped, fromWire } = convertTools(entries, { wire });
    expect(declarationsIn(tools).map(({ name }) => name)).toEqual(["good"]);
    expect(skipped.map(({ tool }) => tool)).toEqual(["bad", "good", "#0", "#1", "#2", "#3"]);
    expect(errorOf(fromWire({ name: "bad" }))).toEqual(skipped[0].error);
    expect(errorOf(fromWire({ name: "god" }))).toEqual({
      kind: "unknown-tool",
      message: expect.stringContaining("good"),
    });
    expect(errorOf(fromWire({})).kind).toBe("unknown-tool");
  });

  test("a programmer's mistake throws", () => {
    expect(() => convertTools({ tools: [] }, { wire: "mcp" })).toThrow(/list of MCP tools/);
    expect(() => convertTools([], { wire: "antropic" })).toThrow(/anthropic/);
    expect(() => convertTools([])).toThrow(ConfigError);
  });

  test("toWire gives an error for what the wire cannot say, and for what would need repair", () => {
    const { toWire } = convertTools(numbered(1, object({ n: { type: "integer" } }, [])), {
      wire: "openai-chat",
      strict: true,
    });
    expect(unwrap(toWire({ name: "t0", arguments: {} }))).toEqual({ name: "t0", arguments: { n: null } });
    expect(errorOf(toWire({ name: "t0", arguments: { stray: 1 } })).message).toContain("stray");
    expect(errorOf(toWire({ name: "t0", arguments: { n: "1" } })).kind).toBe("invalid-arguments");
  });
});
