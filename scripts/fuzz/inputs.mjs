// Each target's input for a seed. Nothing here loads the code under test.
import { randomOf } from "./random.mjs";
import { argumentsOf, rootOf } from "./schemas.mjs";

const LINES = ["one", "two", "  two", "\tthree", "", "é ’", "}", "function f() {", "*** End Patch", "@@"];
const PATHS = ["a.txt", "a.txt", "d/b.txt", "d/b.txt", "new.txt", "d", "a.txt/c", "e/f/g"];
const PATCH_TOKENS = ["\n@@\n", "\n*** End of File\n", "\n*** Begin Patch\n", "\n```\n", "<<'EOF'\n", "\n-", "\n+"];

function patch({ below, pick, list, oneOf, damageText }) {
  const lines = [pick(LINES), ...list(8, () => pick(LINES))];
  const hunk = () => [
    pick(["@@", "@@", `@@ ${pick(LINES)}`, "@@ -1,2 +1,3 @@"]),
    ...lines.slice(below(lines.length)).flatMap((line, at) => (at < 3 ? pick([" ", "-"]) + line : [])),
    `+${pick(LINES)}`,
  ];
  const operation = () =>
    oneOf(
      () => [`*** Add File: ${pick(PATHS)}`, ...list(3, () => `+${pick(LINES)}`)],
      () => [`*** Delete File: ${pick(PATHS)}`],
      () => [`*** Update File: ${pick(PATHS)}`, ...hunk(), ...list(1, hunk).flat()],
      () => [`*** Update File: ${pick(PATHS)}`, `*** Move to: ${pick(PATHS)}`, ...list(1, hunk).flat()],
    );
  const text = ["*** Begin Patch", ...operation(), ...list(2, operation).flat(), "*** End Patch"].join("\n");
  const files = { "a.txt": `${lines.join("\n")}\n`, "d/b.txt": damageText(lines.join("\n")) };
  return { files, text: damageText(text, PATCH_TOKENS) };
}

function schema(random) {
  const damaged = () => random.damageValue(rootOf(random), random.pick([8, 20, 60]));
  const tool = { name: random.word() || "tool", description: random.json(0), inputSchema: damaged() };
  return { tool: { ...tool, ...(random.below(3) === 0 && { outputSchema: damaged() }) }, dialect: random.below(1000) };
}

const args = (random) => ({
  tool: { name: "tool", inputSchema: rootOf(random) },
  dialect: random.below(1000),
  calls: random.list(16, () => argumentsOf(random)),
});

function plan({ below, pick, list, record, json, word, damageText, damageValue }) {
  const segment = () => pick([`.${word()}`, "[0]", `[${JSON.stringify(word())}]`]);
  const reference = () => `\${${pick(["steps.s0", "scratchpad.a"])}${list(2, segment).join("")}}`;
  const value = () => (below(3) === 0 ? json() : damageText(reference(), ["$", "${", "${steps.", '["']));
  const retry = () => pick([undefined, 2, { times: 1, delayMs: 5, on: ["failed"] }]);
  const later = list(3, (_, at) => ({ id: `s${at + 1}`, tool: "t", args: record(2, value), retry: retry() }));
  const steps = damageValue([{ id: "s0", tool: "t" }, ...later], 25);
  const yaml = `steps:\n  - &s { id: s0, tool: t }\n  - <<: *s\n    id: s1\n    args:\n      a: ${reference()}\n`;
  const text = pick([JSON.stringify({ steps }), JSON.stringify({ steps }), yaml]);
  const sources = { steps: { s0: json(), s1: json() }, scratchpad: { a: pick([json(), JSON.stringify(json())]) } };
  return { text: below(2) === 0 ? text : damageText(text, ["*s", "&s ", "!!binary ", "? ", ".inf", "|\n"]), sources };
}

// biome-ignore format: a table
const CONFIG_LINES = {
  toml: [
    "[a]", "[a.b]", "[b]", "[[c]]", "[[a.c]]", '[ "a" . \'é\' ]', "a = 1", "b.c = 'x' # note", "c = { a = 1, b.c = [] }",
    'b = [\n  1, # one\n  { a = "]" },\n]', 'c = """\n[a]\n"""', "a.b = 1979-05-27T07:32:00Z", "# note", "", '"" = inf',
    "b = 9007199254740993", "a = {}", "__proto__.a = 1",
  ],
  env: ["a=1", "export b='x y'", 'c="a\\nb" # note', 'a="one\ntwo"', "b=", "# note", "", "c = `x`", "a: 1", "b=x#y", "c"],
};

const config = (format) => (random) => {
  const { below, pick, list, record, json, word, damageText } = random;
  const lines = CONFIG_LINES[format];
  const noted = (mark) => mark + (below(6) === 0 ? pick([" // note\n", "/* , */", "\n\n"]) : "");
  const written = () => JSON.stringify({ a: record(3, json), ...record(3, json) }, null, pick([0, 2, "\t"]));
  let text = lines ? list(6, () => pick(lines)).join("\n") + pick(["", "\n"]) : written();
  if (format === "jsonc") text = text.replace(/[,{[]/g, noted).replace(/\s*}$/, pick(["$&", ",$&"]));
  const key = () => pick(["a", "b", "c", word()]);
  const edit = () => ({
    path: [key(), ...list(format === "env" ? 0 : 2, key)],
    value: pick([undefined, word() + word(), json()]),
  });
  return { format, text: below(2) === 0 ? text : damageText(text, lines), edits: [edit(), ...list(2, edit)] };
};

const strictJson = ({ json, pick, damageText }) => ({
  text: damageText(JSON.stringify(json(4), null, pick([0, 1])), ['"a":1,', '"\\u0061":1,', "9007199254740993"]),
});

const INPUTS = {
  patch,
  schema,
  arguments: args,
  plan,
  "config-json": config("json"),
  "config-jsonc": config("jsonc"),
  "config-toml": config("toml"),
  "config-env": config("env"),
  "strict-json": strictJson,
};

export const TARGETS = Object.keys(INPUTS);

export const inputOf = (target, seed) => INPUTS[target](randomOf(seed));
