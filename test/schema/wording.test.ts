import { describe, expect, test } from "vitest";
import { errorOf, unwrap } from "../support/results.ts";
import { ALL, CLOSED, convert, object, roundTrip } from "./targets.ts";

const string = { type: "string" };
const integer = { type: "integer" };
const faults = (tool, args) => errorOf(tool.from(args)).message.split("\n").slice(1);

describe("a union", () => {
  const circle = { shape: { const: "circle" }, radius: integer };
  const label = { shape: { enum: ["label", "title"] }, text: string };
  const tool = convert(object({ x: { oneOf: [object(circle), object(label), { type: "null" }] } }), "claude");

  test("is judged by the branch that its discriminator names", () => {
    expect(faults(tool, { x: { shape: "title", text: true } })).toEqual(["- x.text: must be string, not boolean"]);
    expect(faults(tool, { x: { shape: "star" } })).toEqual(['- x.shape: must be one of ["circle","label","title"]']);
    expect(faults(tool, { x: {} })).toEqual(["- x.shape: is required"]);
    expect(faults(tool, { x: 3 })).toEqual(["- x: must be object or null, not integer"]);
    expect(tool.from({ x: null }).ok).toBe(true);
  });

  test("keeps its meaning when an optional discriminator is left out", () => {
    const loose = convert(object({ x: { oneOf: [object(circle, ["radius"]), object(label, ["text"])] } }), "claude");
    const values = [{ radius: 1 }, { radius: 1, text: "" }, { shape: "label", radius: 1, text: "" }, {}];
    expect(values.map((x) => loose.from({ x }).ok)).toEqual([true, false, true, false]);
  });

  test("of constants gives one list, unless two branches share a value", () => {
    const among = (...oneOf) => convert(object({ x: { oneOf } }), "claude");
    expect(faults(among({ const: "on" }, { const: "off" }), { x: "dim" })).toEqual([
      '- x: must be one of ["on","off"]',
    ]);
    expect(among({ const: "on" }, { enum: ["on", "off"] }).from({ x: "on" }).ok).toBe(false);
  });
});

describe.each(CLOSED)("on %s", (target) => {
  const stock = { type: "object", additionalProperties: integer, propertyNames: { maxLength: 3 }, maxProperties: 9 };
  const tool = convert(object({ shops: { type: "array", items: object({ stock }) } }), target);

  test("a map's errors speak of its entries", () => {
    expect(faults(tool, { shops: [{ stock: 1 }] })).toEqual([
      "- shops[0].stock: must be a list of key and value pairs, not integer",
    ]);
    expect(faults(tool, { shops: [{ stock: [{ key: "pears", value: 1 }] }] })[0]).toContain("stock[0].key: is not an");
  });

  test("a list sent as a string is decoded before it is lifted", () => {
    const entries = [{ key: "fig", value: 2 }];
    for (const shops of [JSON.stringify([{ stock: entries }]), [{ stock: JSON.stringify(entries) }]]) {
      expect(unwrap(tool.from({ shops }))).toMatchObject({
        arguments: { shops: [{ stock: { fig: 2 } }] },
        repairs: [{ kind: "decoded-string" }],
      });
    }
  });

  test("a map's described limits leave a note", () => {
    expect(tool.notes.map((note) => note.message).join()).toContain("maxProperties");
  });

  test("unevaluatedItems: false is told as a length", () => {
    const pair = { type: "array", prefixItems: [string, integer], unevaluatedItems: false };
    expect(JSON.stringify(convert(object({ pair }), target).sent)).toMatch(/"maxItems":"?2|At most 2 items/);
  });

  test("both schemas for one key pattern are told", () => {
    const under = (schema) => ({ type: "object", patternProperties: { "^n": schema } });
    const both = convert(object({ x: { allOf: [under(integer), under({ maximum: 417 })] } }), target);
    expect(JSON.stringify(both.sent)).toContain("417");
  });
});

test("an enum that was shown as text is listed as text", () => {
  const tool = convert(object({ level: { type: "integer", enum: [1, 2] } }), "gemini openapi");
  expect(faults(tool, { level: "3" })).toEqual(['- level: must be one of ["1","2"]']);
});

test.each(ALL)("on %s, a name that one variant only requires may hold anything", (target) => {
  roundTrip(convert({ anyOf: [object({ id: string, host: string }), { required: ["id"] }] }, target), { id: 5 });
});

test("on an open wire, one root variant's map does not bind the others", () => {
  const anyOf = [object({ all: { const: true } }), { type: "object", additionalProperties: integer }];
  roundTrip(convert({ anyOf }, "gemini"), { all: true, why: "asked" });
});

test("a root key that only a condition names is renamed too", () => {
  const tool = convert(
    object({ $top: integer }, [], { dependentSchemas: { $top: object({ $skip: integer }) } }),
    "claude",
  );
  expect(Object.keys(tool.sent.properties)).toEqual(["top", "skip"]);
  roundTrip(tool, { $top: 1, $skip: 2 });
});

test("a root that is flattened leaves a note", () => {
  expect(convert({ allOf: [object({ a: string })] }, "claude").notes).toMatchObject([{ kind: "rewritten" }]);
});
