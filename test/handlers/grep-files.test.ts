import { utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { ripgrep } from "../../src/handlers/read/ripgrep.ts";
import { errorOf, textOf } from "../support/results.ts";
import { conversation } from "./read/conversation.ts";

afterEach(() => vi.unstubAllEnvs());

function search(files, options) {
  const { cwd, call } = conversation("grep_files", files, options);
  for (const [age, name] of Object.keys(files).entries()) utimesSync(join(cwd, name), 1000 - age, 1000 - age);
  return {
    cwd,
    call,
    rows: async (args) =>
      textOf(await call(args))
        .replaceAll(`${cwd}/`, "")
        .split("\n"),
  };
}

test("lists the matching files, newest first, without hidden or ignored ones", async () => {
  const { rows } = search({
    "z.ts": "needle",
    "src/a.ts": "needle\r\n",
    "src/b.md": "needle",
    "c.ts": "hay",
    ".hidden.ts": "needle",
    "built.ts": "needle",
    ".git/HEAD": "needle",
    ".gitignore": "built.ts",
  });
  expect(await rows({ pattern: "ne+dle$" })).toEqual(["z.ts", "src/a.ts", "src/b.md"]);
  expect(await rows({ pattern: "needle", include: "*" })).toEqual(["z.ts", "src/a.ts", "src/b.md"]);
  expect(await rows({ pattern: "needle", include: "[az].{ts,js}" })).toEqual(["z.ts", "src/a.ts"]);
  expect(await rows({ pattern: "needle", include: ".hidden.*" })).toEqual([".hidden.ts"]);
  expect(await rows({ pattern: "needle", include: "./src/*.md" })).toEqual(["src/b.md"]);
  expect(await rows({ pattern: "needle", include: "**/*.md" })).toEqual(["src/b.md"]);
  expect(await rows({ pattern: "needle", include: "src/*.ts" })).toEqual(["src/a.ts"]);
  expect(await rows({ pattern: "needle", path: "src", include: "!*.md" })).toEqual(["src/a.ts"]);
  expect(await rows({ pattern: "needle", path: "built.ts" })).toEqual(["built.ts"]);
  expect(await rows({ pattern: "absent" })).toEqual(["No matches found."]);
});

test("a pattern or a path that starts with a dash is not a flag", async () => {
  const { rows } = search({ "-v": "run --version", other: "x" });
  expect(await rows({ pattern: "--version" })).toEqual(["-v"]);
  expect(await rows({ pattern: "run", path: "-v" })).toEqual(["-v"]);
});

test("the user's ripgrep config is not read", async () => {
  const { cwd, rows } = search({ a: "Needle", ".rgrc": "--ignore-case\n" });
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(cwd, ".rgrc"));
  expect(await rows({ pattern: "needle" })).toEqual(["No matches found."]);
});

test("a cut list gives the true count, and fits the result limit", async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`f${at}`, "x"]));
  const { call, rows } = search(files, { limits: { resultBytes: 600 } });
  expect(await rows({ pattern: "x", limit: 1 })).toEqual([
    "f0",
    "[The newest 1 of 40 files. Raise limit, or narrow the search.]",
  ]);
  const text = textOf(await call({ pattern: "x" }));
  expect(text).toMatch(/of 40 files\. Narrow the search\.\]$/);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(600);
});

test.each([
  [{ pattern: "(" }, "unclosed group"],
  [{ pattern: "" }, "pattern is empty"],
  [{ pattern: "a\0" }, "\\x00"],
  [{ pattern: "x", include: "[" }, "glob"],
  [{ pattern: "x", path: "missing" }, "does not exist"],
])("%j gets a clear error", async (args, message) => {
  expect(errorOf(await search({ a: "x" }).call(args)).message).toContain(message);
});

test("an abort ends the search", async () => {
  const { cwd } = search({ a: "x" });
  expect(errorOf(await ripgrep({ pattern: "x", path: cwd, cwd }, AbortSignal.abort())).kind).toBe("cancelled");
});

test("an include that matches no file is told apart from a pattern that matches no text", async () => {
  const { cwd, rows } = search({ "src/a.ts": "needle" });
  for (const include of ["*.ts,*.js", "src/", `${cwd}/src/*.ts`]) {
    expect(await rows({ pattern: "needle", include })).toEqual([
      "No matches found.",
      expect.stringContaining("include matches no file"),
    ]);
  }
  expect(await rows({ pattern: "absent", include: "*.ts" })).toEqual(["No matches found."]);
});
