import { expect, onTestFinished, test, vi } from "vitest";
import { Bridge } from "../../editors/vscode/src/bridge.ts";
import { createRouter, defineTool, RegistryBuilder } from "../../src/index.ts";
import { errorOf, textOf } from "../support/results.ts";

const tool = (name, run, more = {}) => defineTool({ name, description: name, input: { type: "object" }, run, ...more });

const registry = RegistryBuilder.empty()
  .add(
    tool("echo", (args) => JSON.stringify(args), { capabilities: ["read"] }),
    tool("guarded", () => "ran", { capabilities: ["read"], needsApproval: true }),
    tool("outer", (_args, ctx) => ctx.invoke("guarded", {})),
    tool("hang", () => new Promise(() => {}), { capabilities: ["read"] }),
    tool("chatty", (_args, ctx) => {
      for (let progress = 1; progress <= 1000; progress++) ctx.progress({ progress, total: 1000 });
      return "done";
    }),
  )
  .build();

/** A bridge over a real router, and the page's state as its messages leave it. */
function start() {
  const router = createRouter(registry);
  onTestFinished(() => router.close());
  const posted = [];
  const calls = new Map();
  const reveal = vi.fn();
  const post = (message) => {
    posted.push(message);
    if (message.type === "forget") calls.delete(message.id);
    else if (message.id) calls.set(message.id, { ...calls.get(message.id), ...message.view, ...message.change });
  };
  const bridge = new Bridge({ call: router.dispatch, catalog: () => ({ tools: [], notices: [] }), post, reveal });
  const views = () => [...calls.values()];
  const question = () => vi.waitUntil(() => views().flatMap(({ questions = [] }) => questions)[0], 30_000);
  return { bridge, posted, reveal, views, question };
}

test("holds a nested call's question until the page is ready", async () => {
  const { bridge, posted, reveal, question, views } = start();
  const result = bridge.run("outer", {}, "model");
  await vi.waitFor(() => expect(reveal).toHaveBeenCalled(), 30_000);
  expect(posted).toEqual([]);
  bridge.receive({ type: "ready" });
  const { id, tool } = await question();
  bridge.receive({ type: "answer", question: id, decision: "once" });
  expect([tool, textOf(await result)]).toEqual(["guarded", "ran"]);
  expect(views()).toMatchObject([{ tool: "outer", questions: [] }]);
});

test("withdraws the question of a cancelled call, and ignores a late answer", async () => {
  const { bridge, question, views } = start();
  bridge.receive({ type: "ready" });
  const stop = new AbortController();
  const result = bridge.run("guarded", {}, "model", stop.signal);
  const { id } = await question();
  stop.abort();
  bridge.receive({ type: "answer", question: id, decision: "session" });
  expect(errorOf(await result).kind).toBe("cancelled");
  expect(views()[0].questions).toEqual([]);
});

test("closing the page cancels its own calls, and not a model's", async () => {
  const { bridge, views } = start();
  const own = bridge.run("hang", {}, "panel");
  void bridge.run("hang", {}, "model");
  bridge.pageClosed();
  await own;
  bridge.receive({ type: "ready" });
  expect(views().map(({ result }) => result?.error.kind)).toEqual(["cancelled", undefined]);
});

test("reads arguments as people type them, and says where broken ones go wrong", async () => {
  const { bridge, views } = start();
  bridge.receive({ type: "ready" });
  for (const text of ['{ "a": 1, // one\r\n}', " ", '{\n"a" 1}'])
    bridge.receive({ type: "run", tool: "echo", arguments: text });
  await vi.waitUntil(() => views().every(({ result }) => result), 30_000);
  const [commented, blank, broken] = views().map(({ result }) => result);
  expect([textOf(commented), textOf(blank)]).toEqual(['{"a":1}', "{}"]);
  expect(errorOf(broken)).toEqual({ kind: "invalid-arguments", message: expect.stringContaining("line 2") });
});

test("sends a burst of updates as one, and forgets only old calls that have ended", async () => {
  const { bridge, posted, views } = start();
  bridge.receive({ type: "ready" });
  await bridge.run("chatty", {}, "model");
  expect([posted.map(({ type }) => type), views()[0].progress]).toEqual([
    ["catalog", "call", "change"],
    "1000 of 1000",
  ]);
  void bridge.run("hang", {}, "model");
  for (let n = 0; n < 150; n++) await bridge.run("echo", { n }, "model");
  expect(views()).toHaveLength(100);
  expect(views().slice(0, 2)).toMatchObject([{ tool: "hang" }, { arguments: { n: 51 } }]);
});
