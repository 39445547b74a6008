import { describe, expect, test } from "vitest";
import { parseText } from "../../../src/hosts/config/edit-text.ts";
import { errorOf, unwrap } from "../../support/results.ts";
import { oracles } from "./messy.ts";
import { edited, tryEdit } from "./support.ts";

const splices = (format, cases) =>
  test.each(cases)("%s", (_name, text, path, value, expected) => {
    expect(edited(format, text, path, value)).toBe(expected);
  });

// biome-ignore format: a table
describe("JSON", () => {
  splices("jsonc", [
    ["leaves an end-of-line comment with its key", '{\n\t"a": 1 // one\n}', ["b"], { c: [1] }, '{\n\t"a": 1, // one\n\t"b": {\n\t\t"c": [1]\n\t}\n}'],
    ["follows trailing commas", '{\n  "a": 1,\n}', ["b"], 2, '{\n  "a": 1,\n  "b": 2,\n}'],
    ["stays minified", '{"a":1}', ["b", "c"], [1, 2], '{"a":1,"b":{"c":[1,2]}}'],
    ["takes the ending of the line above", '{\n  "a": 1\r\n}\n', ["b"], 2, '{\n  "a": 1,\r\n  "b": 2\r\n}\n'],
    ["starts below a file of comments", "// mine\n", ["a"], 1, '// mine\n{\n  "a": 1\n}\n'],
    ["keeps neighbours' comments", '{\n  "a": 1, // one\n  // two\n  "b": 2\n  // three\n}', ["b"], undefined, '{\n  "a": 1 // one\n  // two\n  // three\n}'],
    ["leaves no lone comma", '{ "a": 1, }', ["a"], undefined, "{}"],
    ["sets the last of repeated keys", '{"a":1,"a":2}', ["a"], 3, '{"a":1,"a":3}'],
    ["removes every repeated key", '{"a":1,"b":0,"a":2}', ["a"], undefined, '{"b":0}'],
    ["takes __proto__ for a key", '{"a":1}', ["__proto__", "x"], 1, '{"a":1,"__proto__":{"x":1}}'],
    ["touches only what differs", '{"s":{"id":9007199254740993,/* c */"n":1.0,"u":"a"}}', ["s"], { u: "b", n: 1, id: 2 ** 53 }, '{"s":{"id":9007199254740993,/* c */"n":1.0,"u":"b"}}'],
    ["removes one item of a list", '{"m":[\n  {"id":1},\n  {"id":2}, // two\n  {"id":3}\n]}', ["m"], [{ id: 2 }, { id: 3 }], '{"m":[\n  {"id":2}, // two\n  {"id":3}\n]}'],
  ]);

  test("writes no trailing comma for a strict host", () => {
    expect(edited("json", '{\n  "a": 1,\n}', ["b"], 2)).toBe('{\n  "a": 1,\n  "b": 2\n}');
  });
});

// biome-ignore format: a table
describe("TOML", () => {
  splices("toml", [
    ["puts a root key above the first table", "#:schema s\n# about t\n[t]\n", ["model"], "m", '#:schema s\nmodel = "m"\n\n# about t\n[t]\n'],
    ["puts a table with its family", "[s.a]\nk = 1\n# k = 2\n\n# about z\n[z]\n", ["s", "b.c"], { k: 2 }, '[s.a]\nk = 1\n# k = 2\n\n[s."b.c"]\nk = 2\n\n# about z\n[z]\n'],
    ["removes a split table", "[s.a]\nk = 1\n\n# about z\n[z]\n\n[s.'a'.env]\nA = '1'\n", ["s", "a"], undefined, "# about z\n[z]\n"],
    ["sees no header in a string", 'p = """\n[s.a]\n"""\n\n[s.a]\nk = 1\n', ["s", "a"], undefined, 'p = """\n[s.a]\n"""\n'],
    ["extends dotted keys", "s.a.k = 1\nz = 2\n", ["s", "b"], { k: 2 }, "s.a.k = 1\ns.b = { k = 2 }\nz = 2\n"],
    ["extends an inline table", "s = { a = [1,] }", ["s", "b"], { k: 2 }, "s = { a = [1,], b = { k = 2 } }"],
    ["adds to an array of tables", "[[m]]\nid = 1\n[m.x]\n\n[z]\n", ["m"], [{ id: 1, x: {} }, { id: 2 }], "[[m]]\nid = 1\n[m.x]\n[[m]]\nid = 2\n\n[z]\n"],
    ["empties an array of tables", "[[m]]\nid = 1\n", ["m"], [], "m = []\n"],
    ["keeps quotes and a comment", "m = 'a' # why\n", ["m"], "b", "m = 'b' # why\n"],
    ["gives an implied table a header", "[s.a]\n", ["s", "k"], 1, "[s]\nk = 1\n\n[s.a]\n"],
    ["keeps dates and long integers", "[t]\nd = 1979-05-27\nn = 9223372036854775807\nf = nan\n", ["t"], { d: "1979-05-27", n: 2 ** 63, f: "nan", k: 1 }, "[t]\nd = 1979-05-27\nn = 9223372036854775807\nf = nan\nk = 1\n"],
    ["replaces a 0 that ends the file", "a = 0", ["a"], false, "a = false"],
    ["edits a file that uses TOML 1.1", "s = {\n  a = 1,\n}\n", ["s", "b"], 2, "s = {\n  a = 1,\n  b = 2,\n}\n"],
  ]);
});

// biome-ignore format: a table
describe(".env", () => {
  splices("env", [
    ["follows export and quotes", 'export A="1"', ["B"], "2", 'export A="1"\nexport B="2"'],
    ["sets the last of repeated names", "A=1\nA = 2 # why\n", ["A"], "3", "A=1\nA = 3 # why\n"],
    ["removes every repeated name", "A=1\nB=2\nexport A=3\n", ["A"], undefined, "B=2\n"],
    ["leaves a no-break space after a quote", "A='1'\u00a0\nB='x #'\u00a0", ["B"], "2", "A='1'\u00a0\nB='2'\u00a0"],
    ["fills an empty value", "A= # why\n", ["A"], "1", "A=1 # why\n"],
    ["sees no name in a quoted value", 'K="a\nA=1\n"\n', ["A"], "2", 'K="a\nA=1\n"\nA="2"\n'],
    ["hides $ and backticks from a shell", "", ["A"], "$(id) `id` #", "A='$(id) `id` #'\n"],
    ["lets no value start a line", "", ["A"], "1\nB=2", 'A="1\\nB=2"\n'],
  ]);

  test("keeps values as text", () => {
    const text = "A=007\nB=true\nC=1e3\n";
    expect(unwrap(parseText("f", "env", text)).data).toEqual(oracles.env(text));
  });
});

test.each([
  ["toml", "", ["a"], [null], "TOML has no null"],
  ["toml", "", ["a"], "\ud800", "surrogate"],
  ["env", "", ["A"], 1, "only text"],
  ["env", "", ["A", "B"], "x", "only text"],
  ["env", "", ["A B"], "x", "a name may hold only"],
  ["env", "", ["A"], "it's $hunter2", "no safe way to quote"],
  ["json", '{"s":["hunter2"]}', ["s", "a"], 1, "s should hold named entries"],
])("refuses what %s cannot hold (%#)", (format, text, path, value, reason) => {
  const { message } = errorOf(tryEdit(format, text, path, value));
  expect(message).toContain(reason);
  expect(message).not.toContain("hunter2");
});

test.each([
  ["json", '{\n"key": hunter2\n}', 2],
  ["json", '\n\n["hunter2"]', 3],
  ["jsonc", "\n/* hunter2", 2],
  ["jsonc", '{"a":1}\n<<<<<<< hunter2', 2],
  ["toml", 'a = 1\r\nkey = "hunter2\n', 2],
  ["toml", "hunter2 = 1\n\nhunter2 = 2", 3],
  ["toml", `\n[${"hunter2.".repeat(300)}a]`, 2],
  ["toml", "a = 1\n[hunter2]\r\r \n", 2],
  ["toml", 'a = 1\nkey = "hunter2', 2],
  ["env", "A=1\n# old\u2028KEY=hunter2", 2],
  ["env", "A=1\nhunter2\n", 2],
  ["env", 'A=1\r\n\r\nKEY="hunter2\nB=2', 3],
])("names the line of a fault in %s, and not its text (%#)", (format, text, line) => {
  const { message } = errorOf(parseText("config", format, text));
  expect(message).toMatch(new RegExp(`^config, line ${line}\\b`));
  expect(message).not.toContain("hunter2");
});

test.each([
  ["json", `{"a":${"[".repeat(50_000)}`],
  ["toml", `a = ${"[".repeat(50_000)}${"]".repeat(50_000)}`],
])("refuses endless nesting in %s", (format, text) => {
  expect(errorOf(parseText("config", format, text)).kind).toBe("limit");
});
