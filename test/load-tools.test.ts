import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { loadTools } from "../src/index.ts";
import { scratch } from "./support/scratch.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const fields = (name, run = '() => "ran"') =>
  `{ name: "${name}", description: "d", input: { type: "object" }, run: ${run} }`;

/** A project that has toolrack installed. */
function project(files, type = "module") {
  const dir = scratch({ "package.json": JSON.stringify({ type }), ...files });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(ROOT, join(dir, "node_modules/toolrack"));
  return dir;
}

/** In a process of its own, since the test runner has its own way of importing. */
function loaded(cwd) {
  const script = `const { tools, failures } = await (await import("toolrack")).loadTools("tools");
    console.log(JSON.stringify({ names: tools.map((tool) => tool.name), failures: failures.map((each) => each.message) }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd, encoding: "utf8" }));
}

test.each(["module", "commonjs"])("in a %s project, tools load recursively and in sorted order", (type) => {
  const cwd = project(
    {
      "tools/z.mjs": `export default [${fields("z1")}, ${fields("z2")}];`,
      "tools/b/deep.ts": `import { defineTool } from "toolrack"; import { word } from "../helper.ts"; export default defineTool(${fields("deep", "(): string => word")});`,
      "tools/a.js": `${type === "module" ? "export default" : "module.exports ="} ${fields("a")};`,
      "tools/helper.ts": 'export const word: string = "hi";',
      "tools/a.test.ts": "throw new Error('a test was loaded');",
      "tools/types.d.ts": "declare const x: number;",
      "tools/node_modules/dep/index.js": "throw new Error('a dependency was loaded');",
      "tools/notes.md": "# Notes",
    },
    type,
  );
  symlinkSync("..", join(cwd, "tools/b/loop"));
  expect(loaded(cwd)).toEqual({ names: ["a", "deep", "z1", "z2"], failures: [] });
});

test("each broken file is named with its error, and the others load", () => {
  const { names, failures } = loaded(
    project({
      "tools/1-good.js": `export default ${fields("good")};`,
      "tools/2-syntax.ts": "export default {{",
      "tools/3-throws.js": "throw new Error('no database');",
      "tools/4-number.js": "export default 4;",
      "tools/5-twice.js": `export default ${fields("good")};`,
      "tools/6-named.js": `import { defineTool } from "toolrack"; export const lost = defineTool(${fields("lost")});`,
      "tools/7-plain.js": `export const lost = [${fields("plain")}];`,
      "tools/index.js": 'import good from "./1-good.js"; export default [good];',
    }),
  );
  expect(names).toEqual(["good"]);
  expect(failures).toEqual(
    [
      /2-syntax\.ts: /,
      /3-throws\.js: no database/,
      /4-number\.js: .*must be a tool/,
      /5-twice\.js: .*already registered/,
      /6-named\.js: .*not its default export/,
      /7-plain\.js: .*not its default export/,
    ].map((cause) => expect.stringMatching(cause)),
  );
});

test("a folder that does not exist is refused", async () => {
  await expect(loadTools(join(scratch(), "tols"))).rejects.toThrow("tols is not a folder");
});

test("--tools-dir runs a tool by its short name, and stops at a broken file", () => {
  const call = (files) =>
    spawnSync(process.execPath, [join(ROOT, "dist/cli/main.js"), "call", "g", "--tools-dir", scratch(files)], {
      encoding: "utf8",
    });
  const greet = { "greet.ts": `export default { short: "g", ...${fields("say/greet", '(): string => "hello"')} };` };
  expect(call(greet)).toMatchObject({ status: 0, stdout: "hello\n" });
  expect(call({ ...greet, "bad.mjs": "oops(" })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("bad.mjs"),
  });
});

test("tools in a folder register themselves, call each other, and are held to their schemas", () => {
  const dir = scratch({
    "double.mjs": `export default { name: "double", description: "d", run: ({ n }) => String(n * 2),
      input: { type: "object", properties: { n: { type: "integer", maximum: 9 } }, required: ["n"] } };`,
    "outer.mjs": `export default ${fields("outer", '(args, ctx) => ctx.invoke("double", args)')};`,
  });
  const call = (args) =>
    spawnSync(process.execPath, [join(ROOT, "dist/cli/main.js"), "call", "outer", "--args", args, "--tools-dir", dir], {
      encoding: "utf8",
    });
  expect(call('{"n":"4"}')).toMatchObject({ status: 0, stdout: "8\n" });
  expect(call('{"n":10}')).toMatchObject({ stdout: "", stderr: expect.stringMatching(/n: .*9/) });
});
