import { describe, expect, test } from "vitest";
import { errorOf, unwrap } from "../support/results.ts";
import { ALL, CLOSED, convert, object, roundTrip } from "./targets.ts";

const string = { type: "string" };
const integer = { type: "integer" };
const kinds = (tool) => tool.notes.map((note) => note.kind);

describe.each(ALL)("on %s", (target) => {
  test("a list with no items takes anything", () => {
    const tool = convert(object({ x: { type: "array" } }), target);
    roundTrip(tool, { x: ["a", 2, null, { k: [true] }] });
  });

  test("a root union is one object that can say each variant, and the union is still enforced", () => {
    const mail = object({ via: { const: "mail" }, address: string });
    const tool = convert({ oneOf: [mail, object({ via: { const: "sms" }, number: integer })] }, target);
    expect(tool.sent.type).toBe("object");
    if (target !== "mcp") {
      expect(tool.sent.description).toBe(
        'Exactly one of these must hold:\n- via is "mail"; address is given\n- via is "sms"; number is given',
      );
    }
    roundTrip(tool, { via: "mail", address: "a" });
    roundTrip(tool, { via: "sms", number: 1 });
    expect(errorOf(tool.from({ via: "mail", number: 1 })).message).toContain("address: is required");
  });

  test("an allOf is merged before it is closed", () => {
    const tool = convert(
      object({ x: { allOf: [object({ a: { ...integer, minimum: 1 } }), object({ a: { maximum: 5 }, b: string })] } }),
      target,
    );
    roundTrip(tool, { x: { a: 5, b: "b" } });
    expect([0, 6].map((a) => tool.from({ x: { a, b: "b" } }).ok)).toEqual([false, false]);
  });

  test("a tuple keeps its order and length", () => {
    const tool = convert(
      object({ x: { type: "array", items: [string, integer], minItems: 2, additionalItems: false } }),
      target,
    );
    roundTrip(tool, { x: ["a", 1] });
    expect([[true, "a"], ["a"], ["a", 1, 2]].map((x) => tool.from({ x }).ok)).toEqual([false, false, false]);
  });

  test("recursion ends, and values go deeper than any unrolling", () => {
    const tool = convert(object({ name: string, kids: { type: "array", items: { $ref: "#" } } }, ["name"]), target);
    roundTrip(
      tool,
      Array.from({ length: 20 }).reduce((kid) => ({ name: "n", kids: [kid] }), { name: "leaf" }),
    );
    expect(tool.from({ name: "n", kids: [{}] }).ok).toBe(false);
  });

  test("recursion through allOf ends", () => {
    const link = (to) => ({ allOf: [{ $ref: `#/$defs/${to}` }, object({ next: { $ref: "#/$defs/A" } }, [])] });
    const $defs = { A: object({ next: link("B"), n: integer }, []), B: object({ next: link("A") }, []) };
    roundTrip(convert(object({ x: link("A") }, ["x"], { $defs }), target), {
      x: { next: { next: { next: { n: 1 } } } },
    });
  });

  test("a definition that doubles at each level stays small", () => {
    const level = (i) =>
      i === 30 ? string : object({ l: { $ref: `#/$defs/d${i + 1}` }, r: { $ref: `#/$defs/d${i + 1}` } }, []);
    const $defs = Object.fromEntries(Array.from({ length: 31 }, (_, i) => [`d${i}`, level(i)]));
    const tool = convert(object({ x: { $ref: "#/$defs/d0" } }, ["x"], { $defs }), target);
    expect(JSON.stringify(tool.sent).length).toBeLessThan(25_000);
    roundTrip(tool, { x: { l: { r: {} }, r: {} } });
  });

  test("nesting past the wire's depth still reaches the tool", () => {
    const deep = (leaf, wrap) => Array.from({ length: 40 }).reduce(wrap, leaf);
    const tool = convert(
      deep({ enum: ["needle"] }, (x) => object({ x })),
      target,
    );
    expect(JSON.stringify(tool.sent)).toContain("needle");
    roundTrip(
      tool,
      deep("needle", (x) => ({ x })),
    );
  });

  test("fields that only a condition declares can be given", () => {
    const schema = object(
      { mode: { enum: ["a", "b"] } },
      ["mode"],
      JSON.parse(
        '{"if":{"properties":{"mode":{"const":"b"}}},"then":{"properties":{"n":{"type":"integer"}},"required":["n"]}}',
      ),
    );
    const tool = convert(schema, target);
    roundTrip(tool, { mode: "b", n: 1 });
    expect(errorOf(tool.from({ mode: "b" })).message).toContain("n: is required");
  });

  test("defaults are told and never injected", () => {
    const tool = convert(object({ size: { ...integer, default: 25 } }, []), target);
    expect(JSON.stringify(tool.sent)).toContain("25");
    roundTrip(tool, {});
  });
});

describe.each(CLOSED)("closed: %s", (target) => {
  test("a map is a list of keys and values, and a repeated key is refused", () => {
    const tool = convert(object({ x: { type: "object", additionalProperties: integer } }), target);
    expect(roundTrip(tool, { x: { a: 1 } })).toEqual({ x: [{ key: "a", value: 1 }] });
    expect(
      errorOf(
        tool.from({
          x: [
            { key: "a", value: 1 },
            { key: "a", value: 2 },
          ],
        }),
      ).message,
    ).toContain('x[1]: repeats the key "a"');
    expect(
      errorOf(
        tool.from({
          x: [
            { key: "a", value: 1 },
            { key: "b", value: "no" },
          ],
        }),
      ).message,
    ).toContain("x[1].value: must be integer");
  });

  test("a free-form object stays open, with only its lists and objects as text", () => {
    const wire = roundTrip(convert(object({ x: { type: "object" } }), target), { x: { s: "[]", o: { n: 1 } } });
    expect(wire).toEqual({
      x: [
        { key: "s", value: "[]" },
        { key: "o", value: { json: '{"n":1}' } },
      ],
    });
  });

  test("an empty list and an empty map stay apart", () => {
    const tool = convert(
      object({
        x: {
          anyOf: [
            { type: "array", items: string },
            { type: "object", additionalProperties: string },
          ],
        },
      }),
      target,
    );
    expect([roundTrip(tool, { x: [] }), roundTrip(tool, { x: {} })]).toEqual([{ x: [] }, { x: { entries: [] } }]);
  });

  test("tolerated keys are closed out with a note, and toWire refuses one", () => {
    const tool = convert(object({ a: string }), target);
    expect(kinds(tool)).toEqual(["closed"]);
    expect(errorOf(tool.to({ a: "a", stray: 1 })).message).toContain("stray: is not a declared key");
  });

  test("keys that are meant travel beside the listed ones, and cannot stand in for them", () => {
    const tool = convert(object({ a: string }, [], { additionalProperties: integer }), target);
    roundTrip(tool, { a: "a", other_keys: 1, b: 2 });
    expect(errorOf(tool.from({ other_keys: [{ key: "a", value: 1 }] })).message).toContain("has a field of its own");
    roundTrip(convert(object({ a: string }, [], { additionalProperties: true }), target), { a: "a", b: [{}] });
  });

  test("a bare root takes no arguments and gets no placeholder", () => {
    const tool = convert({ type: "object" }, target);
    expect(tool.sent?.properties ?? {}).toEqual({});
    roundTrip(tool, {});
  });

  test("JSON text that is broken names its field", () => {
    const tool = convert(object({ x: {} }), target);
    expect(errorOf(tool.from({ x: { json: '{"a":' } })).message).toMatch(/x\.json: must be JSON text.*cut off/);
  });
});

describe("OpenAI strict", () => {
  const strict = (schema) => convert(schema, "openai strict");

  test("null stands for absence", () => {
    const tool = strict(object({ a: string, b: { enum: ["x"] } }, []));
    expect(tool.sent).toEqual({
      type: "object",
      properties: { a: { type: ["string", "null"] }, b: { type: ["string", "null"], enum: ["x", null] } },
      required: ["a", "b"],
      additionalProperties: false,
    });
    expect(roundTrip(tool, { b: "x" })).toEqual({ a: null, b: "x" });
  });

  test("an optional field that may be null has three states", () => {
    const tool = strict(object({ due: { type: ["string", "null"] } }, []));
    expect([{}, { due: null }, { due: "d" }].map((args) => roundTrip(tool, args))).toEqual([
      { due: null },
      { due: { null: true } },
      { due: "d" },
    ]);
  });

  test("unless null is its default, and absence is valid", () => {
    const due = { anyOf: [string, { type: "null" }], default: null };
    expect(strict(object({ due }, [])).sent.properties.due).toEqual({ type: ["string", "null"] });
    expect(roundTrip(strict(object({ due }, [], { minProperties: 1 })), { due: null })).toEqual({
      due: { null: true },
    });
  });

  test("a refused format, pattern or literal is described, noted and still enforced", () => {
    const tool = strict(
      object({ u: { ...string, format: "uri" }, p: { ...string, pattern: "^(?!x)" }, q: { enum: ['"'] } }),
    );
    expect(tool.sent.properties).toEqual({
      u: { type: "string", description: "Format: uri." },
      p: { type: "string", description: "Matches the regex ^(?!x)" },
      q: { type: "string", description: 'Must be "\\"".' },
    });
    expect(kinds(tool).filter((kind) => kind === "described")).toHaveLength(3);
    expect(errorOf(tool.from({ u: "no link", p: "x", q: "'" })).message.split("\n")).toHaveLength(4);
  });

  test("a shared definition is sent once, with nothing beside its reference", () => {
    const $defs = { Place: object({ street: string, city: string, country: string }) };
    const { sent } = strict(
      object(
        { from: { $ref: "#/$defs/Place", description: "Start." }, to: { $ref: "#/$defs/Place" } },
        ["from", "to"],
        { $defs },
      ),
    );
    expect(sent.properties).toEqual({
      from: { anyOf: [{ $ref: "#/$defs/Place" }], description: "Start." },
      to: { $ref: "#/$defs/Place" },
    });
  });

  test("a tool over the enum budget goes non-strict, whole", () => {
    const x = { type: "integer", enum: Array.from({ length: 1001 }, (_, i) => i) };
    const tool = strict(object({ x }));
    expect([tool.strict, tool.sent.properties.x, kinds(tool)]).toEqual([false, x, ["non-strict"]]);
  });
});

test("a pattern that OpenAI refuses is dropped without making the oneOf around it stricter", () => {
  const tool = convert(
    object({
      x: {
        oneOf: [
          { ...string, pattern: "^\\p{Lu}" },
          { ...string, pattern: "^[a-z]" },
        ],
      },
    }),
    "openai",
  );
  expect(JSON.stringify(tool.sent)).not.toContain('"pattern":"^\\\\p');
  roundTrip(tool, { x: "lower" });
  expect(tool.from({ x: "1" }).ok).toBe(false);
});

test.each(["claude", "claude strict", "gemini openapi"])(
  "%s renames illegal keys without collisions, and errors use the new names",
  (target) => {
    const tool = convert(object({ "ids[]": integer, ids: string }), target);
    expect(roundTrip(tool, { "ids[]": 1, ids: "s" })).toEqual({ ids_2: 1, ids: "s" });
    expect(errorOf(tool.from({ ids: "s" })).message).toContain("ids_2: is required");
  },
);

test("Claude's strict mode is told its bounds in words", () => {
  const tool = convert(
    object({ n: { ...integer, minimum: 1, maximum: 60, description: "Seconds." } }),
    "claude strict",
  );
  expect(tool.sent.properties.n).toEqual({ type: "integer", description: "Seconds. At least 1. At most 60." });
  expect(errorOf(tool.from({ n: 61 })).message).toContain("n: must be <= 60");
});

describe("Gemini", () => {
  test("a numeric enum travels as text, and the tool gets a number", () => {
    const tool = convert(
      object({ level: { ...integer, enum: [0, 5] }, n: { ...integer, exclusiveMinimum: 0 } }, ["level"]),
      "gemini openapi",
    );
    expect(tool.sent.properties).toEqual({
      level: { type: "string", enum: ["0", "5"] },
      n: { type: "integer", minimum: 1 },
    });
    expect(unwrap(tool.from({ level: "0" })).arguments).toEqual({ level: 0 });
  });

  test("required names are declared", () => {
    expect(convert(object({}, ["x"]), "gemini").sent.properties).toEqual({ x: {} });
  });

  test("a loop of required references gets a way out that calls may not take", () => {
    const $defs = { E: { anyOf: [integer, object({ neg: { $ref: "#/$defs/E" } })] } };
    const tool = convert(object({ e: { $ref: "#/$defs/E" } }, ["e"], { $defs }), "gemini");
    expect(tool.sent.$defs.E.anyOf[1].properties.neg.anyOf).toEqual([{ $ref: "#/$defs/E" }, { type: "null" }]);
    roundTrip(tool, { e: { neg: { neg: 1 } } });
    expect(tool.from({ e: { neg: null } }).ok).toBe(false);
  });
});
