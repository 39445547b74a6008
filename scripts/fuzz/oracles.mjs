// What must hold for any input: no throw that the contract does not name, and on failure nothing has changed.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { stepsOf } from "../../src/agent/plan.ts";
import { fill } from "../../src/agent/references.ts";
import { ConfigError } from "../../src/core/errors.ts";
import { WIRE_IDS } from "../../src/core/wire-id.ts";
import { parseUserData } from "../../src/files/user-data.ts";
import { editText, parseText } from "../../src/hosts/config/edit-text.ts";
import { applyPatch } from "../../src/patch/apply-patch.ts";
import { parsePatch } from "../../src/patch/parse.ts";
import { decodeStrictJson } from "../../src/serve/strict-json.ts";
import { declarationOf } from "../../src/spec/declarations.ts";
import { specOfMcpTool } from "../../src/spec/mcp-tool.ts";
import { convertTools } from "../../src/wire/convert-tools.ts";

const STRICT_WIRES = ["openai-responses", "openai-chat", "anthropic", "bedrock"];
const DIALECTS = [...WIRE_IDS.map((wire) => ({ wire })), ...STRICT_WIRES.map((wire) => ({ wire, strict: true }))];

/** Words of a JavaScript error that was caught and passed on as if it named the cause. */
const LEAKED = /Cannot read properties|is not a function|is not iterable|Cannot convert|call stack size/;

function isOk(result) {
  if (!result.ok) assert(result.error.message && !LEAKED.test(result.error.message), result.error.message);
  return result.ok;
}

const treeOf = (folder) =>
  readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => [name, statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), "hex")]);

async function patch({ files, text }, cwd) {
  const parsed = parsePatch(text);
  // applyPatch does not confine a patch, so a damaged path must not lead out of the folder.
  if (!isOk(parsed) || /(File|to):[^\w\n]*[/\\~]|\.\./i.test(text)) return;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(join(cwd, "d"), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const before = treeOf(cwd);
  const isForeseen = isOk(await applyPatch(text, { cwd, dryRun: true }));
  assert.deepEqual(treeOf(cwd), before, "a dry run changed files");
  const isApplied = isOk(await applyPatch(text, { cwd }));
  if (!isApplied) assert.deepEqual(treeOf(cwd), before, "a failed patch changed files");
  assert.equal(isApplied, isForeseen, "the dry run foretold another outcome");
}

function schema({ tool, dialect }) {
  const before = JSON.stringify(tool);
  for (const [at, options] of DIALECTS.entries()) {
    const { tools, skipped, fromWire } = convertTools([tool, { name: "neighbour" }], options);
    JSON.stringify(tools);
    assert(skipped.length <= 1, "a bad schema took another tool with it");
    for (const { error } of skipped) isOk({ ok: false, error });
    if (at !== dialect % DIALECTS.length) continue;
    const read = fromWire({ name: tool.name, arguments: {} });
    assert(isOk(read) || !read.error.message.includes("cannot be compiled"), read.error?.message);
  }
  const declared = declarationOf(specOfMcpTool(tool));
  if (dialect % 4 === 0) transformSync(declared, { loader: "ts" });
  assert.equal(JSON.stringify(tool), before, "the tool was changed");
}

function args({ tool, dialect, calls }) {
  const before = JSON.stringify(calls);
  const { fromWire, toWire } = convertTools([tool], DIALECTS[dialect % DIALECTS.length]);
  for (const sent of calls) {
    isOk(toWire({ name: tool.name, arguments: sent }));
    const read = fromWire({ name: tool.name, arguments: sent });
    if (!isOk(read)) continue;
    const lowered = toWire(read.value);
    if (isOk(lowered)) assert(isOk(fromWire(lowered.value)), "what toWire gave was refused by fromWire");
  }
  assert.equal(JSON.stringify(calls), before, "the arguments were changed");
}

function plan({ text, sources }) {
  const data = parseUserData(text, "plan");
  if (!isOk(data)) return;
  const before = JSON.stringify([data, sources]);
  const steps = stepsOf(data.value);
  for (const step of isOk(steps) ? steps.value : []) {
    try {
      fill(step.args, sources);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
    }
  }
  assert.equal(JSON.stringify([data, sources]), before, "the plan or its sources were changed");
}

function config({ format, text, edits }) {
  const parsed = parseText("config", format, text);
  if (!isOk(parsed)) return;
  const edited = editText(parsed.value, edits);
  assert.deepEqual(parsed, parseText("config", format, text), "the original was changed");
  if (!isOk(edited)) return;
  const { path, value } = edits.at(-1);
  const reread = parseText("config", format, edited.value.text).value.data;
  const found = path.reduce((data, key) => (Object.hasOwn(data ?? {}, key) ? data[key] : undefined), reread);
  if (value !== undefined) assert.deepEqual(JSON.parse(JSON.stringify(found)), value, "the edit does not read back");
}

function strictJson({ text }) {
  const bytes = Buffer.from(text);
  const read = decodeStrictJson(text);
  if (isOk(read)) assert.deepEqual(read.value, JSON.parse(text.replace(/^\uFEFF/, "")), "JSON.parse disagrees");
  if (text.isWellFormed()) assert.deepEqual(decodeStrictJson(bytes), read, "bytes and text disagree");
  isOk(decodeStrictJson(bytes.subarray(1)));
}

export const ORACLES = {
  patch,
  schema,
  arguments: args,
  plan,
  "config-json": config,
  "config-jsonc": config,
  "config-toml": config,
  "config-env": config,
  "strict-json": strictJson,
};
