import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { buildSpecs, toolsConfig } from "../../src/index.ts";
import { errorOf, textOf, unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";
import { ask, bearer, listening } from "./listening.ts";
import { tool } from "./mcp-clients.ts";

const upstream = {
  name: "up",
  tools: [
    { name: "get", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
    { name: "put", inputSchema: { type: "object" } },
  ],
  call: async (name) => ({ content: [{ type: "text", text: name }] }),
};

const registry = buildSpecs(toolsConfig({ model: "gpt-5-codex", features: { modes: true } }), { mcp: [upstream] })
  .add(
    tool("relay", async ({ name, args }, ctx) => (await ctx.invoke(name, args)).error?.message ?? "ran"),
    tool("undeclared", () => "ran", { capabilities: [] }),
    tool("sly", () => "ran", { paths: () => ["a.txt"] }),
  )
  .build();

const PATCH = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\n";
const TOUCH = { command: ["touch", "a.txt"] };

/** Every question is answered yes, so each refusal is one that no approval lifts. */
async function holding(capabilities, router = {}) {
  const cwd = scratch();
  const auth = { tokens: { held: { capabilities }, free: {} } };
  const server = await listening(
    { auth, approve: () => ({ decision: "session" }), router: { cwd, ...router } },
    registry,
  );
  return {
    files: () => readdirSync(cwd),
    names: async (token = "held") =>
      (await ask(server, "/tools", { headers: bearer(token) })).json.tools.map(({ name }) => name),
    call: async (name, args = {}, token = "held") =>
      (await ask(server, `/tools/${name}`, { headers: bearer(token), body: JSON.stringify(args) })).json,
  };
}

const WATCHED = ["shell", "apply_patch", "switch_mode", "mcp__up__get", "mcp__up__put", "relay", "undeclared"];

test.each([
  [[], ["switch_mode"]],
  [["read"], ["switch_mode", "relay"]],
  [
    ["read", "mcp"],
    ["switch_mode", "mcp__up__get", "relay"],
  ],
  [
    ["mcp", "edit"],
    ["apply_patch", "switch_mode", "mcp__up__put"],
  ],
  [["*"], WATCHED],
])("a token with %j is shown %j, and can call no other", async (capabilities, shown) => {
  const { names, call } = await holding(capabilities);
  const listed = await names();
  expect(WATCHED.filter((name) => listed.includes(name))).toEqual(shown);
  for (const name of WATCHED.filter((each) => !shown.includes(each)))
    expect(errorOf(await call(name)).kind).toBe("denied");
  expect(await names("free")).toEqual(expect.arrayContaining(WATCHED));
});

test("the list holds in nested calls, after a mode switch and in a child task", async () => {
  const { call, files } = await holding(["read"], { mode: "ask", sandbox: "danger-full-access" });
  unwrap(await call("switch_mode", { mode_slug: "code" }));
  const { taskId } = unwrap(await call("new_task", { mode: "code", message: "Go." })).structuredContent;
  expect(errorOf(await call("shell", TOUCH)).message).toContain('capability "command"');
  expect(errorOf(await call("shell", { ...TOUCH, task_id: taskId })).message).toContain('capability "command"');
  expect(textOf(await call("relay", { name: "shell", args: TOUCH }))).toContain('capability "command"');
  expect(errorOf(await call("sly")).message).toContain('capability "edit"');
  expect(files()).toEqual([]);
});

test.each([{}, { sandbox: "danger-full-access" }, { approval: "on-failure" }])(
  "with command and no edit, a shell changes no file under %j",
  async (router) => {
    const { call, files } = await holding(["command"], router);
    expect(errorOf(await call("shell", { command: ["apply_patch", PATCH] })).message).toContain('capability "edit"');
    const escalated = await call("shell", { ...TOUCH, with_escalated_permissions: true, justification: "To write." });
    expect(errorOf(escalated).message).toContain("outside the sandbox");
    await call("shell", TOUCH);
    expect(files()).toEqual([]);
    unwrap(await call("shell", { command: ["apply_patch", PATCH] }, "free"));
    expect(files()).toEqual(["a.txt"]);
  },
);

test("a token's list narrows the router's, and never widens it", async () => {
  const { names } = await holding(["read", "command"], { capabilities: ["read", "edit"] });
  const among = (listed) => ["shell", "apply_patch", "relay"].filter((name) => listed.includes(name));
  expect([among(await names()), among(await names("free"))]).toEqual([["relay"], ["apply_patch", "relay"]]);
});
