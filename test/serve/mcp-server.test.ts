import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { createPromptRegistry, definePrompt } from "../../src/agent/index.ts";
import { buildSpecs, toolError, toolsConfig } from "../../src/index.ts";
import { Service } from "../../src/serve/service.ts";
import { errorOf } from "../support/results.ts";
import { ERAS, kindOf, lasting, registryOf, replica, said, tool } from "./mcp-clients.ts";

/** A tool that runs until it is cancelled, and the signal of each call. */
function waiter() {
  const signals = [];
  const wait = tool("wait", (_, { signal }) => signals.push(signal) && once(signal, "abort").then(() => "late"));
  return { wait, signals, started: (count) => vi.waitUntil(() => signals.length === count, 20_000) };
}

const withModes = (...tools) =>
  buildSpecs(toolsConfig({ model: "gpt-5-codex", features: { modes: true } }))
    .add(
      tool("save", (args) => args, { capabilities: ["edit"] }),
      ...tools,
    )
    .build();

const newTask = async (call, mode = "code") =>
  (await call("new_task", { mode, message: "Go." })).structuredContent.taskId;

describe.each(ERAS)("%s", (era) => {
  test("lists legal names, and takes calls under both names", async () => {
    const { client, call } = await lasting(replica(registryOf(tool("docs/search", () => ({ hits: 1 })))), era);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["docs_search"]);
    for (const name of ["docs_search", "docs/search"])
      expect((await call(name)).structuredContent).toEqual({ hits: 1 });
  });

  test("carries structured content that is no object", async () => {
    const result = await (await lasting(replica(registryOf(tool("list", () => [1, 2]))), era)).call("list");
    expect([JSON.parse(said(result)), result._meta["toolrack/structuredContent"]]).toEqual([
      [1, 2],
      [1, 2],
    ]);
  });

  test("gives each failure its kind, and only an unknown tool a protocol error", async () => {
    const registry = registryOf(
      tool("invalid-arguments", () => "", { input: { type: "object", required: ["a"] } }),
      tool("invalid-output", () => ({}), { output: { type: "object", required: ["a"] } }),
      tool("failed", () => Promise.reject(new Error("no"))),
      tool("timeout", () => new Promise(() => {}), { timeoutMs: 1 }),
      tool("denied", () => "", { visible: () => false }),
      tool("unknown-tool", () => toolError("The tool that I call is gone.", "unknown-tool")),
    );
    const { call } = await lasting(replica(registry), era);
    for (const { name } of registry.list())
      expect(await call(name)).toMatchObject({ isError: true, _meta: { "toolrack/errorKind": name } });
    await expect(call("nope")).rejects.toMatchObject({ code: -32602, data: { "toolrack/errorKind": "unknown-tool" } });
  });

  test("sends progress that always rises", async () => {
    const seen = [];
    const updates = [
      "one",
      { progress: 5, total: 9 },
      { progress: Number.NaN },
      { progress: 1e12 },
      { progress: 1e12 },
    ];
    const work = tool("work", async (_, ctx) => {
      for (const update of updates) ctx.progress(update);
      await vi.waitUntil(() => seen.length === updates.length, 20_000);
      return "done";
    });
    const { call } = await lasting(replica(registryOf(work)), era);
    await call("work", {}, { onprogress: (update) => seen.push(update) });
    expect(seen.slice(0, 4)).toEqual([{ progress: 1, message: "one" }, updates[1], { progress: 6 }, updates[3]]);
    expect(seen[4].progress).toBeGreaterThan(1e12);
  });

  test("holds each caller to the limit, and a cancelled call frees its place", async () => {
    const { wait, signals, started } = waiter();
    const server = replica(
      registryOf(
        wait,
        tool("quick", () => "done"),
      ),
      { callsPerCaller: 1 },
    );
    const { call } = await lasting(server, era, { answer: () => {} });
    const controller = new AbortController();
    const waiting = call("wait", {}, { signal: controller.signal }).catch(() => "cancelled");
    await started(1);
    expect(kindOf(await call("quick"))).toBe("limit");
    expect(said(await (await lasting(server, era, { caller: { id: "two" } })).call("quick"))).toBe("done");
    controller.abort();
    expect(await waiting).toBe("cancelled");
    await vi.waitUntil(() => signals[0].aborted, 20_000);
    await expect.poll(async () => said(await call("quick")), { timeout: 20_000 }).toBe("done");
  });

  test("tells of a new list", async () => {
    const server = replica(registryOf(tool("old", () => "")));
    const { client } = await lasting(server, era);
    const told = new Promise((resolve) => client.setNotificationHandler("notifications/tools/list_changed", resolve));
    if (era === "modern") await client.listen({ toolsListChanged: true });
    server.service.replace(registryOf(tool("new", () => "")));
    await told;
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["new"]);
  });

  test("shows and runs only what the caller's role has", async () => {
    const registry = registryOf(
      tool("open", () => ""),
      tool("secret", () => "", { scopes: ["admin"] }),
    );
    const server = replica(registry, { router: { roles: { guest: [] } } });
    const { client, call } = await lasting(server, era, { caller: { id: "guest", role: "guest" } });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["open"]);
    expect(kindOf(await call("secret"))).toBe("denied");
  });

  test("a mode refuses calls, for that caller alone, and never changes the list", async () => {
    const server = replica(withModes());
    const { client, call } = await lasting(server, era);
    const before = await client.listTools();
    await call("switch_mode", { mode_slug: "ask" });
    expect(kindOf(await call("save"))).toBe("denied");
    expect(await client.listTools()).toEqual(before);
    expect(replica(withModes(), { router: { mode: "ask" } }).service.list({ id: "one" })).toEqual(before.tools);
    expect(kindOf(await (await lasting(server, era, { caller: { id: "two" } })).call("save"))).toBeUndefined();
  });

  test("a task's handle works as an argument and in _meta, for its owner alone", async () => {
    const own = tool("own", (args) => args, { input: { type: "object", properties: { task_id: { type: "number" } } } });
    const server = replica(withModes(own));
    const { client, call } = await lasting(server, era);
    const [asking, coding] = [await newTask(call, "ask"), await newTask(call)];
    const inMeta = (task) => client.callTool({ name: "save", arguments: {}, _meta: { "toolrack/task": task } });
    expect([kindOf(await call("save", { task_id: asking })), kindOf(await inMeta(asking))]).toEqual([
      "denied",
      "denied",
    ]);
    for (const task_id of [coding, null, ""])
      expect((await call("save", { a: 1, task_id })).structuredContent).toEqual({ a: 1 });
    expect((await call("own", { task_id: 7 })).structuredContent).toEqual({ task_id: 7 });
    const { tools } = await client.listTools();
    const typeIn = (name) => tools.find((each) => each.name === name).inputSchema.properties.task_id.type;
    expect([typeIn("save"), typeIn("own")]).toEqual(["string", "number"]);
    const stranger = await lasting(server, era, { caller: { id: "two" } });
    const odd = { toString: 1 };
    for (const result of [stranger.call("save", { task_id: coding }), call("save", { task_id: odd }), inMeta(odd)])
      expect(said(await result)).toContain("no open task with that id");
  });

  test("past the limit of open tasks, the one idle longest is closed, and never a busy one", async () => {
    const { wait, signals, started } = waiter();
    const { call } = await lasting(replica(withModes(wait), { router: { limits: { openTasks: 3 } } }), era);
    const tasks = [await newTask(call)];
    call("wait", { task_id: tasks[0] }).catch(() => {});
    await started(1);
    tasks.push(await newTask(call), await newTask(call));
    await call("list_modes", { task_id: tasks[1] });
    tasks.push(await newTask(call));
    const kinds = await Promise.all(tasks.slice(1).map((task_id) => call("save", { task_id }).then(kindOf)));
    expect([signals[0].aborted, ...kinds]).toEqual([false, undefined, "invalid-arguments", undefined]);
  });

  test("serves the latest version of each prompt", async () => {
    const properties = { diff: { type: "string", description: "The change." }, count: { type: "integer", default: 3 } };
    const review = { name: "review", description: "Review.", variables: { properties, required: ["diff"] } };
    const prompts = createPromptRegistry([
      definePrompt({ ...review, version: 2, template: "Find {{count}} faults in {{diff}}" }),
      definePrompt({ ...review, version: 1, template: "old" }),
    ]);
    const { client } = await lasting(replica(registryOf(), { prompts }), era);
    const args = [
      { name: "diff", description: "The change.", required: true },
      { name: "count", required: false },
    ];
    expect((await client.listPrompts()).prompts).toEqual([{ name: "review", description: "Review.", arguments: args }]);
    const get = async (values, name = "review") => (await client.getPrompt({ name, arguments: values })).messages;
    expect(await get({ diff: "{{count}}", count: "5" })).toEqual([
      { role: "user", content: { type: "text", text: "Find 5 faults in {{count}}" } },
    ]);
    expect((await get({ diff: "x", count: "" }))[0].content.text).toBe("Find 3 faults in x");
    await expect(get({})).rejects.toMatchObject({ code: -32602, message: expect.stringContaining("diff") });
    await expect(get({}, "reviw")).rejects.toMatchObject({ code: -32602, message: expect.stringContaining("review") });
  });
});

test("a schema in MCP's own dialect is listed as written, unless a client would trip on it", () => {
  const $schema = "https://json-schema.org/draft/2020-12/schema";
  const written = (a) => ({
    $schema,
    type: "object",
    $defs: { n: { $anchor: "n", type: "number" } },
    properties: { a },
  });
  const listed = (a) =>
    replica(registryOf(tool("t", () => "", { input: written(a) }))).service.list({ id: "one" })[0].inputSchema;
  expect(listed({ $ref: "#n" })).toEqual(written({ $ref: "#n" }));
  expect(listed(true).properties.a).toEqual({});
  expect(listed({ type: "string", "x-mcp-header": "A" }).properties.a).toEqual({ type: "string" });
  expect(listed({ items: [{ type: "string" }] }).properties.a).toEqual({ prefixItems: [{ type: "string" }] });
});

test("a caller whose router cannot be made gets a failure, not a rejection", async () => {
  const result = await new Service(registryOf()).call({ id: "one", role: "nobody" }, { name: "any" });
  expect(errorOf(result)).toEqual({ kind: "failed", message: expect.stringContaining("nobody") });
});
