import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { journal, readPlan, runPlan } from "../../src/agent/index.ts";
import { startCli } from "../cli/run-cli.ts";
import { errorOf, unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";
import { fixtureRouter, stepsRunIn, TALLY, TALLY_OUTPUTS, TOOLS_DIR } from "./support.ts";

// The writes are the header (1), then each step's start and finish. Before a start is the same point as after the
// write that precedes it. Each row gives the step that must be asked about, and the one that has then run twice.
test.each(
  [
    ["1:before"],
    ["1:during"],
    ["1:after"],
    ["2:during"],
    ["2:after", "first"],
    ["3:before", "first", "first"],
    ["3:during", "first", "first"],
    ["3:after"],
    ["4:during"],
    ["4:after"],
    ["5:before", undefined, "look"],
    ["5:during", undefined, "look"],
    ["5:after"],
    ["6:during"],
    ["6:after", "second"],
    ["7:before", "second", "second"],
    ["7:during", "second", "second"],
    ["7:after"],
  ].map(([point, asked, twice]) => ({ point, asked, twice })),
)("a runner killed at write $point resumes to the same outputs", async ({ point, asked, twice }) => {
  const cwd = scratch();
  const NODE_OPTIONS = `--import ${pathToFileURL("fixtures/plans/die-at-write.mjs")}`;
  const args = ["run", TALLY, "--tools-dir", TOOLS_DIR, "--state-dir", "runs", "--run-id", "r"];
  const { child, done } = startCli(args, { cwd, env: { ...process.env, NODE_OPTIONS, DIE_AT: point } });
  const { stderr } = await done;
  expect(child.signalCode, stderr).toBe("SIGKILL");

  const plan = unwrap(await readPlan(TALLY));
  const resume = (rerun) =>
    runPlan(fixtureRouter(cwd), plan, { runId: "r", memory: journal(join(cwd, "runs")), rerun });
  if (asked) expect(errorOf(await resume([]))).toMatchObject({ kind: "in-flight", step: asked });
  expect(unwrap(await resume(asked ? [asked] : []))).toEqual({
    runId: "r",
    outputs: TALLY_OUTPUTS,
    scratchpad: { total: 4 },
  });
  expect(stepsRunIn(cwd)).toEqual(
    ["first", "look", "second"].flatMap((step) => (step === twice ? [step, step] : step)),
  );
});
