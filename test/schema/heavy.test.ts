import { describe, expect, test } from "vitest";
import { unwrap } from "../support/results.ts";
import { CLOSED, convert, object } from "./targets.ts";

const string = { type: "string" };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const named = (count, prefix, make) => Object.fromEntries(times(count, (index) => [prefix + index, make(index)]));
const ref = (name) => ({ $ref: `#/$defs/${name}` });

test("a deep value of a recursive discriminated union is checked, not timed out", () => {
  const steps = times(8, (index) => object({ step: { const: `s${index}` }, next: ref("Plan") }));
  const tool = convert(
    object({ plan: ref("Plan") }, ["plan"], { $defs: { Plan: { oneOf: [string, ...steps] } } }),
    "claude",
  );
  const plan = (end) => times(30, () => 0).reduce((next) => ({ step: "s7", next }), end);
  expect(unwrap(tool.from({ plan: plan("stop") })).arguments).toEqual({ plan: plan("stop") });
  expect(tool.from({ plan: plan(4) })).toMatchObject({ error: { kind: "invalid-arguments" } });
});

test("a union of thousands of titled constants is checked", () => {
  const tool = convert(
    object({ zone: { oneOf: times(4000, (i) => ({ const: `z${i}`, title: `Zone ${i}` })) } }),
    "claude",
  );
  expect(["z3999", "z4000"].map((zone) => tool.from({ zone }).ok)).toEqual([true, false]);
});

test("a root union of hundreds of variants is not set aside", () => {
  const oneOf = times(500, (i) => object({ action: { const: `a${i}` }, ...named(3, `f${i}_`, () => string) }));
  expect(Object.keys(convert({ oneOf }, "claude").sent.properties)).toHaveLength(1501);
});

describe.each(CLOSED)("on %s", (target) => {
  test("a discriminated union of a thousand variants is not set aside", () => {
    const oneOf = times(1200, (i) => object({ event: { const: `e${i}` } }));
    expect(convert(object({ x: { oneOf } }), target).skipped).toEqual([]);
  });

  test("a web of definitions is only as deep as the shortest way to each", () => {
    const $defs = named(450, "T", (i) =>
      object({ next: ref(`T${(i + 1) % 450}`), far: ref(`T${(i * 5 + 2) % 450}`) }, []),
    );
    const tool = convert(object({ x: ref("T0") }, ["x"], { $defs }), target);
    const args = { x: { next: { far: {} } } };
    expect(unwrap(tool.from(unwrap(tool.to(args)).arguments)).arguments).toEqual(args);
    expect(tool.from({ x: { next: { far: 1 } } })).toMatchObject({ error: { kind: "invalid-arguments" } });
  });
});

test("many quick patterns are matched against many keys", () => {
  const patternProperties = named(15, "^(get|set)", () => string);
  expect(
    convert(
      {
        allOf: [
          object(
            named(200, "key", () => string),
            [],
          ),
          { patternProperties },
        ],
      },
      "claude",
    ).skipped,
  ).toEqual([]);
});
