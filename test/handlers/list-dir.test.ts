import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { errorOf, textOf } from "../support/results.ts";
import { conversation } from "./read/conversation.ts";

const FILES = { ".env": "", "a/one": "", "a/deep/two": "", "a-b/three": "", "line\nbreak": "", z: "" };

test("lists a tree to its depth, and does not follow links", async () => {
  const { cwd, call } = conversation("list_dir", FILES);
  symlinkSync(".", join(cwd, "loop"));
  expect(textOf(await call({ dir_path: "." })).split("\n")).toEqual([
    `Absolute path: ${cwd}`,
    ...[".env", "a/", "  deep/", "  one", "a-b/", "  three", '"line\\nbreak"', "loop@", "z"],
  ]);
});

test("the first page is the top level, and a later one repeats the parents that it needs", async () => {
  const { call } = conversation("list_dir", FILES);
  const page = async (args) =>
    textOf(await call({ dir_path: ".", depth: 3, ...args }))
      .split("\n")
      .slice(1);
  expect(await page({ limit: 3 })).toEqual([".env", "a/", "a-b/", "[More entries follow. Go on with offset 4.]"]);
  expect(await page({ offset: 8 })).toEqual(["a/", "  deep/", "    two", "a-b/", "  three"]);
});

test("pages that the result limit cuts hold every entry once", async () => {
  const names = Array.from({ length: 100 }, (_, at) => `file-${String(at).padStart(3, "0")}`);
  const files = Object.fromEntries(names.map((name) => [`sub/${name}`, ""]));
  const { call } = conversation("list_dir", files, { limits: { resultBytes: 600 } });
  const seen = [];
  for (let offset = 1; offset; ) {
    const text = textOf(await call({ dir_path: ".", offset, limit: 1000 }));
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(600);
    seen.push(...text.match(/(?<=^ {2})file-\d+$/gm));
    offset = Number(text.match(/offset (\d+)/)?.[1]);
  }
  expect(seen).toEqual(names);
});

test("an empty folder, a file and an offset past the end each say so", async () => {
  const { cwd, call } = conversation("list_dir", { f: "" });
  mkdirSync(join(cwd, "empty"));
  expect(textOf(await call({ dir_path: "empty" }))).toContain("[The folder is empty.]");
  expect(errorOf(await call({ dir_path: "f" })).message).toContain("is a file");
  expect(errorOf(await call({ dir_path: ".", offset: 3 })).message).toContain("past the last entry, 2");
});
