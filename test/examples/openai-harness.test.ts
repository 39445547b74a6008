import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";

const call = (name, args) => ({ type: "function_call", name, arguments: JSON.stringify(args) });
const runTest = call("shell", { command: [process.execPath, "sum.test.mjs"], timeout_ms: 50_000 });
const PATCH = `*** Begin Patch
*** Update File: sum.mjs
@@
-export const sum = (a, b) => a - b;
+export const sum = (a, b) => a + b;
*** End Patch`;

const TURNS = [
  [call("update_plan", { plan: [{ step: "Find the fault", status: "in_progress" }] })],
  [runTest, call("read_file", { file_path: "sum.mjs" })],
  [{ type: "custom_tool_call", name: "apply_patch", input: PATCH }],
  [runTest, call("mcp__everything__get-sum", { a: 2, b: 3 })],
  [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Mended.", annotations: [] }] }],
];

/** Plays the model on loopback, a turn for each request. */
async function scriptedModel() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const turn = requests.push({ url: request.url, key: request.headers.authorization, ...(await json(request)) }) - 1;
    const output = TURNS[turn].map((item, at) => ({
      id: `item_${turn}_${at}`,
      ...(item.name && { call_id: `call_${turn}_${at}` }),
      ...item,
    }));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: `resp_${turn}`, object: "response", status: "completed", output }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { requests, url: `http://127.0.0.1:${server.address().port}/v1` };
}

test("the example harness plans, reads, patches, runs the test and calls an MCP tool", async (context) => {
  needProgram(context, "bwrap", "apt-get install bubblewrap");
  const { requests, url } = await scriptedModel();
  const everything = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const cwd = scratch({
    "sum.mjs": "export const sum = (a, b) => a - b;\n",
    "sum.test.mjs": 'import { equal } from "node:assert";\nimport { sum } from "./sum.mjs";\nequal(sum(2, 3), 5);\n',
    ".mcp.json": JSON.stringify({ mcpServers: { everything: { command: process.execPath, args: [everything] } } }),
  });

  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [resolve("node_modules/tsx/dist/cli.mjs"), resolve("examples/openai-harness.ts"), "Fix sum."],
    { cwd, env: { PATH: process.env.PATH, HOME: scratch(), OPENAI_BASE_URL: url, OPENAI_API_KEY: "test-key" } },
  );

  expect(stdout).toBe("Mended.\n");
  expect(stderr).toContain("[in_progress] Find the fault");
  expect(readFileSync(join(cwd, "sum.mjs"), "utf8")).toBe("export const sum = (a, b) => a + b;\n");
  const last = requests.at(-1);
  expect(last).toMatchObject({ url: "/v1/responses", key: "Bearer test-key", tools: requests[0].tools });
  const answers = last.input.filter((item) => item.type?.endsWith("_output"));
  expect(answers.map(({ call_id, output }) => [call_id, output])).toEqual([
    ["call_0_0", "Plan updated"],
    ["call_1_0", expect.stringMatching(/Exit code: 1\n[\s\S]*-1 == 5/)],
    ["call_1_1", "L1: export const sum = (a, b) => a - b;"],
    ["call_2_0", expect.stringContaining("M sum.mjs")],
    ["call_3_0", expect.stringMatching(/^Exit code: 0\n/)],
    ["call_3_1", expect.stringContaining("The sum of 2 and 3 is 5")],
  ]);
});
