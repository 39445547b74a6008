import { expect, test } from "vitest";
import { loadModes } from "../../src/modes/index.ts";
import { scratch } from "../support/scratch.ts";

const entry = (slug, more = {}) => ({
  slug,
  name: `Café ${slug}`,
  roleDefinition: "A role.",
  groups: ["read"],
  ...more,
});
const json = (...customModes) => JSON.stringify({ customModes });
const load = (project, global = {}) =>
  loadModes({ cwd: scratch(project === undefined ? {} : { ".roomodes": project }), globalDir: scratch(global) });
const slugs = ({ modes }) => modes.map((mode) => mode.slug).join(" ");
const BUILT_IN = "code architect ask debug orchestrator";

test("project wins over global, and global over built-in, whole and in place", () => {
  const loaded = load(json(entry("own"), entry("both")), {
    "custom_modes.json": json(entry("both", { whenToUse: "Never." }), entry("ask", { groups: [] })),
  });
  expect(slugs(loaded)).toBe(`${BUILT_IN} both own`);
  expect(loaded.modes[2]).toMatchObject({ slug: "ask", source: "global", capabilities: [] });
  expect(loaded.modes[5]).toEqual({
    slug: "both",
    name: "Café both",
    roleDefinition: "A role.",
    capabilities: ["read"],
    source: "project",
  });
});

const YAML = `# The docs team's mode
customModes:
  - slug: docs
    name: Café docs
    roleDefinition: A role.
    groups:
      - read
      - - edit
        - fileRegex: \\.md$
`;
const docs = entry("docs", { groups: ["read", ["edit", { fileRegex: "\\.md$" }]] });

test.each([
  ["YAML", YAML],
  ["YAML with a BOM and CRLF", `\uFEFF${YAML.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${YAML}`, "utf16le")],
  ["Windows-1252", Buffer.from(YAML, "latin1")],
  ["YAML pasted from a page", YAML.replace(/^ +/gm, (indent) => "\u00a0".repeat(indent.length))],
  ["YAML with no-break spaces after keys and dashes", YAML.replace(/([:-]) /g, "$1\u00a0")],
  ["other letter case", YAML.replace("- read", "- Read")],
  ["JSON with a comment and a trailing comma", `// modes\n${json(docs).replace(/]}$/, ",]}")}`],
])("%s gives the clean file's modes", (_name, file) => {
  expect(load(file)).toEqual(load(json(docs)));
  expect(load(file).modes.at(-1)).toMatchObject({ capabilities: ["read", "edit"], files: { regex: "\\.md$" } });
});

test.each([
  [{ groups: ["reed"] }, 'Did you mean "read"?'],
  [{ groups: ["read", "read"] }, "listed twice"],
  [{ groups: [["edit", { fileRegex: "(" }]] }, "does not compile"],
  [{ groups: [["edit", { fileregex: "x" }]] }, 'Did you mean "fileRegex"?'],
  [{ groups: ["edit"], fileRegex: "x" }, "belongs in its group"],
  [{ groups: "read" }, "as a list"],
  [{ roleDefinition: " " }, "needs roleDefinition"],
  [{ slug: "no spaces" }, "only letters"],
  [{ slug: "good" }, "same slug"],
])("a mode with %j is named, and the others load", (fault, cause) => {
  const loaded = load(json(entry("good"), entry("bad", fault), entry("last")));
  expect(slugs(loaded)).toBe(`${BUILT_IN} good last`);
  expect(loaded.failures).toMatchObject([{ slug: fault.slug ?? "bad", message: expect.stringContaining(cause) }]);
});

test("a bad override does not leave the wider mode in its place", () => {
  expect(slugs(load(json(entry("code", { groups: ["reed"] }))))).toBe("architect ask debug orchestrator");
});

const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join("\n");

test.each([
  ["customModes:\n  - slug: a\n   name: b\n", /\.roomodes, line 3/],
  ['{"customModes": [}', /\.roomodes, line 1/],
  ["modes: []", /list named customModes/],
  [`a0: &a0 x\n${bomb}`, /expands to over/],
])("a file that cannot be read is named with the cause (%#)", (file, cause) => {
  const loaded = load(file);
  expect(slugs(loaded)).toBe(BUILT_IN);
  expect(loaded.failures[0].message).toMatch(cause);
});

test.each([undefined, "", "# nothing yet\n", "customModes:\n"])("%j holds no modes and no fault", (file) => {
  expect(load(file).failures).toEqual([]);
});
