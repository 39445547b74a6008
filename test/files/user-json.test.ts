import fc from "fast-check";
import { expect, test } from "vitest";
import { parseUserJson } from "../../src/files/user-json.ts";
import { errorOf, unwrap } from "../support/results.ts";

test("agrees with JSON.parse", () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      expect(unwrap(parseUserJson(text, "f"))).toEqual(JSON.parse(text));
    }),
  );
});

test("takes comments and trailing commas, and keeps __proto__ as data", () => {
  const value = unwrap(parseUserJson('\uFEFF// a\n{"u": "http://x/*y*/", /* b */ "__proto__": {"n": [1,],},}', "f"));
  expect(JSON.stringify(value)).toBe('{"u":"http://x/*y*/","__proto__":{"n":[1]}}');
  expect(value.n).toBeUndefined();
});

test.each([
  [" \n", "f is empty"],
  ["// only a note", "expected a value"],
  ['{\r\n  "a": 1\r\n  "b": 2}', "f, line 3, column 3: not valid JSON: expected a comma."],
  ['{"path": "C:\\Work"}', "write a backslash as \\\\"],
  ["{'a': 1}", "straight double quotes"],
  ["{} {}", "more text after the value"],
  ['{"a": [1', "expected a closing ]"],
  ["[".repeat(200_000), "limit of 1000 levels"],
])("refuses bad text %#", (text, message) => {
  expect(errorOf(parseUserJson(text, "f")).message).toContain(message);
});
