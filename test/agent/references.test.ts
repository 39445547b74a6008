// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a plan's references look like JavaScript's.
import fc from "fast-check";
import { expect, test } from "vitest";
import { fill } from "../../src/agent/references.ts";

const steps = { a: { n: 1, no: null, list: [{ k: false }], "odd.key}": 7 }, text: "hi", json: '{"x":[5]}' };
const filled = (args) => fill(args, { steps, scratchpad: { k: [1] } });

test.each([
  ["${steps.a.n}", 1],
  ["${ steps.a.no }", null],
  ["${steps.a.list}", [{ k: false }]],
  ["${steps.a.list.0.k}", false],
  ["${steps.a.list[0].k}", false],
  ['${steps.a["odd.key}"]}', 7],
  ["${steps.json}", '{"x":[5]}'],
  ["${steps.json.x[0]}", 5],
  ["${scratchpad.k}", [1]],
  ["${steps.a.n}${steps.a.n}", "11"],
  ["${steps.text}, ${steps.a.list}!", 'hi, [{"k":false}]!'],
  ["$${steps.a.n}", "${steps.a.n}"],
  ["$$${steps.a.n}", "$1"],
  ["", ""],
])("%s gives %j", (text, value) => expect(filled({ deep: [text] })).toEqual({ deep: [value] }));

test.each(["${HOME}", "$$ $${x} ${steps} ${steps[0]} ${stepsize.x}", "${{ steps.a.n }}", "${"])(
  "%s is left alone",
  (text) => expect(filled(text)).toBe(text),
);

test.each([
  ["${steps.a.lst}", 'Did you mean "list"?'],
  ["${steps.a.list[1]}", 'length 1 has no item "1"'],
  ["${steps.a.list.length}", 'no item "length"'],
  ["${steps.a.constructor}", 'Unknown key "constructor"'],
  ["${steps.text.x}", '"hi" has no key "x"'],
  ["${scratchpad.gone}", "${scratchpad.gone} leads nowhere"],
  ["${steps.a.n", "cannot be read"],
  ["${steps.a..n}", "cannot be read"],
])("%s is refused", (text, message) => expect(() => filled(text)).toThrow(message));

test("inserted text is never expanded again", () => {
  const text = fc.array(fc.constantFrom("$", "${", "steps.a", "}", "$&", "${steps.a}")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (a) => {
      expect(fill(["${steps.a}", "<${steps.a}>"], { steps: { a }, scratchpad: {} })).toEqual([a, `<${a}>`]);
    }),
  );
});
