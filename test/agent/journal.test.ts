import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { journal, readPlan, runPlan } from "../../src/agent/index.ts";
import { errorOf, unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";
import { fixtureRouter, listStore, stepsRunIn, TALLY, TALLY_OUTPUTS } from "./support.ts";

const SAMPLE = readFileSync("fixtures/formats/journal-1.jsonl", "utf8");
const LINES = SAMPLE.split(/(?<=\n)/);

async function recordsIn(dir, ...more) {
  const memory = unwrap(await journal(dir).open("r"));
  for (const record of more) await memory.append(record);
  await memory.close();
  return memory.records;
}

test.each([
  ["as it was written", SAMPLE],
  ["after an editor", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}\r\n`],
])("a version 1 journal opens %s, and its run goes on", async (_name, text) => {
  const dir = scratch({ "r.jsonl": text });
  const result = await runPlan(fixtureRouter(dir), unwrap(await readPlan(TALLY)), { runId: "r", memory: journal(dir) });
  expect(unwrap(result)).toEqual({ runId: "r", outputs: TALLY_OUTPUTS, scratchpad: { total: 4 } });
  expect(stepsRunIn(dir)).toEqual(["look", "second"]);
  expect(await recordsIn(dir)).toHaveLength(8);
});

test("a torn last record is dropped, and later ones follow cleanly", async () => {
  const whole = await recordsIn(scratch({ "r.jsonl": SAMPLE }));
  for (const kept of [0, 2]) {
    const line = LINES[kept];
    for (const torn of [
      line.slice(0, 1),
      line.slice(0, 40),
      line.slice(0, -2),
      "\0".repeat(9),
      `\0\0${line.slice(2)}`,
    ]) {
      const dir = scratch({ "r.jsonl": LINES.slice(0, kept).join("") + torn });
      await recordsIn(dir, { next: "é\n" });
      expect(await recordsIn(dir)).toEqual([...whole.slice(0, kept), { next: "é\n" }]);
    }
  }
});

test("a last record that lacks only its line break is kept", async () => {
  const dir = scratch({ "r.jsonl": SAMPLE.trimEnd() });
  await recordsIn(dir, {});
  expect(await recordsIn(dir)).toHaveLength(LINES.length + 1);
});

test.each([
  ["a changed value", SAMPLE.replace('"total":2', '"total":3'), "line 3: the record is damaged"],
  ["a cut middle line", LINES.with(1, '{"journal\n').join(""), "line 2: the record is damaged"],
  ["a lost line", LINES.toSpliced(1, 1).join(""), "line 2: the record is damaged"],
  ["a changed last line", LINES.with(3, LINES[3].replace("look", "lock")).join(""), "line 4: the record is damaged"],
  ["a newer version", SAMPLE.replaceAll('"journal":1', '"journal":2'), "from a newer toolrack"],
  ["someone else's file", "my notes", "is not a toolrack journal"],
])("%s is refused by name, and the file is left alone", async (_name, text, message) => {
  const dir = scratch({ "r.jsonl": text });
  const path = join(dir, "r.jsonl");
  const error = errorOf(await journal(dir).open("r"));
  expect(error).toMatchObject({ kind: "store", message: expect.stringContaining(message) });
  expect(error.message).toContain(path);
  expect(readFileSync(path, "utf8")).toBe(text);
  writeFileSync(path, SAMPLE);
  expect(await recordsIn(dir)).toHaveLength(LINES.length);
});

test("records that are newer, or do not fit their plan, are refused from any store", async () => {
  const [header, , finished] = await recordsIn(scratch({ "r.jsonl": SAMPLE }));
  const plan = unwrap(await readPlan(TALLY));
  const message = async (records) =>
    errorOf(await runPlan(fixtureRouter(scratch()), plan, { memory: listStore(records) })).message;
  expect(await message([{ ...header, version: 2 }])).toContain("newer toolrack");
  expect(await message([header, finished, finished])).toContain("Record 3");
});

test("of many who open a run together, one gets it", async () => {
  const store = journal(join(scratch(), "new"));
  const opened = await Promise.all(Array.from({ length: 8 }, () => store.open("r")));
  expect(opened.flatMap((each) => each.error?.kind ?? [])).toEqual(Array(7).fill("locked"));
  await opened.find((each) => each.ok).value.close();
  await unwrap(await store.open("r")).close();
});

test("its files are private, and a run id is no path", async () => {
  const dir = join(scratch(), "a", "b");
  await recordsIn(dir);
  expect([dir, join(dir, "r.jsonl")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  await expect(journal(dir).open("../r")).rejects.toThrow("cannot be a run id");
  expect(errorOf(await journal(join(dir, "r.jsonl")).open("r")).message).toContain("cannot be opened");
});
