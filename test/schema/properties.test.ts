import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampler, schemas } from "./generate.ts";
import { ALL, convert, roundTrip, validatorFor } from "./targets.ts";

const numRuns = Number(process.env.RUNS ?? 25);
const samples = (schema, seed) => Array.from({ length: 12 }, sampler(schema, seed));

describe.each(ALL)("%s", (target) => {
  test("every valid value can be said, and lifting inverts lowering", () => {
    let said = 0;
    fc.assert(
      fc.property(schemas(true), fc.nat(), (schema, seed) => {
        const tool = convert(schema, target);
        const isValid = validatorFor(schema);
        expect(tool.skipped).toEqual([]);
        for (const args of samples(schema, seed).filter((each) => isValid(each))) {
          roundTrip(tool, args);
          said++;
        }
      }),
      { numRuns },
    );
    expect(said).toBeGreaterThan(numRuns);
  });

  test("with tolerated keys, a value is said whole or refused, never changed", () => {
    fc.assert(
      fc.property(schemas(false), fc.nat(), (schema, seed) => {
        const tool = convert(schema, target);
        for (const args of samples(schema, seed)) {
          const said = tool.to(args);
          if (said.ok)
            expect(tool.from(said.value.arguments)).toEqual({ ok: true, value: { name: "t", arguments: args } });
          else expect(said.error.message).toMatch(/\n- /);
        }
      }),
      { numRuns },
    );
  });

  test("whatever the wire's schema allows is lifted to valid arguments, or refused with a message", () => {
    const outcomes = new Set();
    fc.assert(
      fc.property(schemas(false), fc.nat(), (schema, seed) => {
        const tool = convert(schema, target);
        const [isValid, isAllowed] = [validatorFor(schema), validatorFor(tool.checkable)];
        for (const wire of samples(tool.checkable, seed).filter((each) => isAllowed(each))) {
          const lifted = tool.from(wire);
          outcomes.add(lifted.ok);
          if (lifted.ok) expect(isValid(lifted.value.arguments)).toBe(true);
          else expect(lifted.error).toEqual({ kind: "invalid-arguments", message: expect.stringMatching(/\n- \S/) });
        }
      }),
      { numRuns },
    );
    expect(outcomes).toContain(true);
  });
});
