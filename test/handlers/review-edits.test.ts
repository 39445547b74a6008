import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildSpecs, createRouter, toolsConfig } from "../../src/index.ts";
import { scratch } from "../support/scratch.ts";
import { filesOf, patchOf } from "../support/trees.ts";

function routerIn(cwd) {
  const family = { applyPatchToolType: "native" };
  const config = toolsConfig({ model: "gpt-5-codex", family, experimentalTools: ["edit_file", "write_file"] });
  const router = createRouter(buildSpecs(config).build(), { cwd, wire: "openai-responses", approval: "untrusted" });
  onTestFinished(() => router.close());
  return router;
}

const native = (type, path, diff) => ({
  type: "apply_patch_call",
  status: "completed",
  operation: { type, path, diff },
});
const called = (name, args) => ({ type: "function_call", name, arguments: JSON.stringify(args) });
const shellPatch = (...lines) => called("shell", { command: ["apply_patch", patchOf(...lines)] });
const responseOf = (...items) => ({ output: items.map((item, index) => ({ ...item, call_id: `c${index}` })) });
const approved = (requests) => requests.map((request) => ({ ...request, decision: "once" }));

test("edits that build on each other are all reviewed, and all apply in another router", async () => {
  const cwd = scratch({ f: "1\n2\n3\n", g: "g\n", m: "m\n" });
  const response = responseOf(
    native("update_file", "f", "@@\n-1\n+one\n+uno"),
    native("update_file", "f", "@@\n-3\n+three"),
    called("edit_file", { file_path: "f", old_string: "uno\n2", new_string: "two" }),
    called("write_file", { file_path: "new/deep/é", content: "a\n" }),
    native("update_file", "new/deep/é", "@@\n-a\n+b"),
    native("delete_file", "g"),
    native("create_file", "g/inside", "+again"),
    shellPatch("*** Update File: m", "*** Move to: n"),
    shellPatch("*** Update File: n", "-m", "+n"),
    native("update_file", "g/inside", "@@\n+more"),
  );
  const requests = await routerIn(cwd).review(response);
  expect(requests).toHaveLength(response.output.length);
  expect(filesOf(cwd)).toEqual({ f: "1\n2\n3\n", g: "g\n", m: "m\n" });
  await routerIn(cwd).respond(response, { decisions: approved(requests) });
  expect(filesOf(cwd)).toEqual({ f: "one\ntwo\nthree\n", "g/inside": "again\nmore\n", n: "n\n", "new/deep/é": "b\n" });
});

test("no edit applies to a file that changed after the review", async () => {
  const cwd = scratch({ f: "1\n2\n" });
  const response = responseOf(native("update_file", "f", "@@\n-1\n+one"), native("update_file", "f", "@@\n-2\n+two"));
  const decisions = approved(await routerIn(cwd).review(response));
  writeFileSync(join(cwd, "f"), "1\n2\nmine\n");
  expect(await routerIn(cwd).respond(response, { decisions })).toMatchObject([
    { status: "failed" },
    { status: "failed" },
  ]);
  expect(filesOf(cwd)).toEqual({ f: "1\n2\nmine\n" });
});
