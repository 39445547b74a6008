import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { runCli } from "./run-cli.ts";

function runPlan(run: string, plan = '{"name":"A plan","steps":[{"id":"a","tool":"t"}]}') {
  const tool = `export default { name: "t", description: "d", input: { type: "object" }, timeoutMs: Infinity, run: ${run} };`;
  const cwd = scratch({ "tools/t.mjs": tool, "plan.json": plan });
  return runCli(["run", "plan.json", "--tools-dir", "tools", "--state-dir", join(cwd, "state")], { cwd });
}

test("a tool that logs and leaves a timer neither spoils the data nor holds the command", async () => {
  const { code, stdout, stderr } = await runPlan(
    '() => { console.log("noise"); setInterval(() => {}, 50); return "ok"; }',
  );
  expect([code, JSON.parse(stdout)]).toEqual([0, { a: "ok" }]);
  expect(stderr).toContain("noise");
});

test("a tool that never answers fails the command", async () => {
  expect(await runPlan("() => new Promise(() => {})")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("never answered"),
  });
});

test.each([
  ['{"steps":[{"tool":"t"}],"steps":[]}', "given twice"],
  [
    JSON.stringify({
      steps: [
        { id: "a", tool: "t" },
        { tool: "t", args: { x: ["$", "{step.a}"].join("") } },
      ],
    }),
    "is not a reference",
  ],
])("the plan %s is refused", async (plan, cause) => {
  expect(await runPlan('() => "ok"', plan)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
