import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";

// Top to bottom. Each inner list is one room, and rooms on one row may not import each other.
const ROWS = [
  [["index.ts"]],
  [["cli"]],
  [["console"]],
  [["serve"]],
  [["hosts"]],
  [["agent"]],
  [["adapters"]],
  [["mcp"]],
  [["build-specs.ts", "load-tools.ts"]],
  [["router"]],
  [["handlers"]],
  [["patch"], ["exec"], ["modes"]],
  [["registry-builder.ts", "registry.ts", "tool.ts"]],
  [["wire"]],
  [["spec"]],
  [["config"], ["schema"], ["files"]],
  [["core"]],
];
const PLACES = ROWS.flatMap((rooms, row) => rooms.flatMap((room) => room.map((name) => ({ name, room, row }))));

const FORMS = [
  (from) => `import "${from}";`,
  (from, n) => `import type { T as T${n} } from "${from}";`,
  (from) => `export * from "${from}";`,
  (from) => `void import("${from}");`,
];

const filesOf = ({ name }) =>
  name.endsWith(".ts") ? [name] : [`${name}/index.ts`, `${name}/a/x.ts`, `${name}/a/b/c/x.ts`];

// The root's exports sit above every room, but may draw only on the rooms that start nothing.
const ROOT_REACH = PLACES.find(({ name }) => name === "build-specs.ts").row;
const isLegal = (from, to) => (from.row === 0 ? to.row >= ROOT_REACH : from.room === to.room || to.row > from.row);

test("every entry of src/ has a row", () => {
  expect(PLACES.map(({ name }) => name)).toEqual(expect.arrayContaining(readdirSync("src")));
});

test("Biome flags every upward or sideways import, from any depth, and no other", () => {
  const { vcs, $schema, ...config } = JSON.parse(readFileSync("biome.json", "utf8"));
  const files = { "biome.json": JSON.stringify(config) };
  const planted = new Map();
  for (const from of PLACES) {
    for (const file of filesOf(from)) {
      const imports = PLACES.flatMap((to) => filesOf(to).map((target) => ({ target, legal: isLegal(from, to) })))
        .filter(({ target }) => target !== file && target !== `${from.name}/index.ts`)
        .map(({ target, legal }) => ({ path: relative(dirname(file), target).replace(/^(?!\.)/, "./"), legal }))
        .concat({ path: "toolrack", legal: false }, { path: "toolrack/mcp", legal: false })
        .concat({ path: "node:fs", legal: true }, { path: "ajv/dist/core/index.js", legal: true });
      const lines = imports.flatMap(({ path, legal }, n) => FORMS.map((form) => ({ text: form(path, n), legal })));
      files[`src/${file}`] = lines.map(({ text }) => text).join("\n");
      for (const [at, line] of lines.entries()) planted.set(`src/${file}:${at + 1}`, line);
    }
  }

  const args = ["lint", "--only=style/noRestrictedImports", "--reporter=github", "--max-diagnostics=none"];
  const options = { cwd: scratch(files), encoding: "utf8", maxBuffer: 1 << 28 };
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), args, options);
  const reports = stdout.matchAll(/noRestrictedImports,file=[^,]*?(src\/[^,]+),line=(\d+)/g);
  const flagged = new Set([...reports].map(([, file, line]) => `${file}:${line}`));
  const wrong = [...planted].filter(([place, { legal }]) => legal === flagged.has(place));
  expect(wrong.map(([place, { text, legal }]) => `${legal ? "flagged" : "missed"}: ${place} ${text}`)).toEqual([]);
});
