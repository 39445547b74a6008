import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stepsRunIn, TALLY, TALLY_OUTPUTS, TOOLS_DIR, until } from "../agent/support.ts";
import { scratch } from "../support/scratch.ts";
import { startCli } from "./run-cli.ts";

function workspace(...steps) {
  const cwd = scratch({ "plan.json": JSON.stringify({ steps }) });
  const env = { ...process.env, XDG_STATE_HOME: join(cwd, "state") };
  const start = (...args) => startCli(["run", "--tools-dir", TOOLS_DIR, ...args], { cwd, env });
  return { cwd, start, run: (...args) => start(...args).done };
}

test("outputs go to stdout, and progress with the run's id to stderr", async () => {
  const { cwd, run } = workspace();
  const first = await run(TALLY);
  expect([first.code, JSON.parse(first.stdout)]).toEqual([0, TALLY_OUTPUTS]);
  expect(first.stderr).toContain("[2/3] look: echo");
  const [, id] = first.stderr.match(/Starting run (\S+)/);
  expect(readdirSync(join(cwd, "state/toolrack/runs"))).toEqual([`${id}.jsonl`]);

  expect(await run(TALLY, "--run-id", id)).toMatchObject({ code: 0, stdout: first.stdout });
  expect(await run("plan.json", "--run-id", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("another plan"),
  });
  expect(stepsRunIn(cwd)).toEqual(["first", "look", "second"]);
});

test("a second runner is kept out until the first is killed", async () => {
  const { cwd, start, run } = workspace({ tool: "read_gate" });
  const first = start("plan.json", "--run-id", "r");
  await until(() => first.output.stderr.includes("waiting"));
  expect(await run("plan.json", "--run-id", "r")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Another runner"),
  });
  first.child.kill("SIGKILL");
  await first.done;
  writeFileSync(join(cwd, "open"), "");
  expect(await run("plan.json", "--run-id", "r")).toMatchObject({ code: 0 });
  expect(stepsRunIn(cwd)).toEqual(["step1", "step1"]);
});

test("Ctrl-C cancels the step, which runs again only when the user says so", async () => {
  const { cwd, start, run } = workspace({ id: "send", tool: "write_gate" });
  const first = start("plan.json", "--run-id", "r");
  await until(() => first.output.stderr.includes("waiting"));
  first.child.kill("SIGINT");
  expect(await first.done).toMatchObject({ code: 130, stdout: "", stderr: expect.stringContaining("--run-id r") });
  writeFileSync(join(cwd, "open"), "");
  expect(await run("plan.json", "--run-id", "r")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--rerun send"),
  });
  expect(await run("plan.json", "--run-id", "r", "--rerun", "send")).toMatchObject({ code: 0 });
  expect(stepsRunIn(cwd)).toEqual(["send", "send:aborted", "send"]);
});

test("a step that was refused goes through on a resume with --yes", async () => {
  const { run } = workspace({ tool: "tally", args: { amount: 1 } }, { tool: "guarded", retry: 3 });
  const refused = await run("plan.json", "--run-id", "r", "--scratchpad", '{"total":10}');
  expect(refused).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--yes") });
  expect(JSON.parse((await run("plan.json", "--run-id", "r", "--yes")).stdout)).toEqual({
    step1: { total: 11 },
    step2: "approved",
  });
});

test.each([
  [[TALLY, "--check"], 0, "The plan is valid"],
  [["plan.json"], 2, 'steps[1].tool: Unknown tool "eco"'],
  [["absent.yaml"], 2, "absent.yaml"],
  [[TALLY, "--run-id", "../r"], 2, "cannot be a run id"],
  [[TALLY, "--rerun", "first"], 2, "need the --run-id"],
])("%j runs and saves nothing", async (args, code, message) => {
  const { cwd, run } = workspace({ tool: "echo" }, { tool: "eco" });
  expect(await run(...args)).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd)).toEqual(["plan.json"]);
});
