import { expect, test } from "vitest";
import { FAMILIES } from "../../src/config/families.ts";
import { runCli } from "./run-cli.ts";

test("lists every family with its tools, and the default last", async () => {
  const rows = (await runCli(["models"])).stdout.trimEnd().split("\n").slice(1);
  expect(rows.map((row) => row.split(" ")[0])).toEqual([...FAMILIES.map(({ family }) => family.id), "unknown"]);
  expect(rows).toContainEqual(expect.stringMatching(/^gpt-5-codex .* shell update_plan apply_patch view_image$/));
});

test("finds the family of a slug", async () => {
  const { stdout } = await runCli(["models", "us.anthropic.claude-sonnet-4-5", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ family: "claude", wire: "anthropic", shellType: "command" }]);
});
