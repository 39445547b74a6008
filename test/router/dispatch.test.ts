import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { ConfigError, createRouter, RegistryBuilder, toolError, toolResult } from "../../src/index.ts";
import { errorOf, textOf, unwrap } from "../support/results.ts";
import { forever, gate, outputs, registryOf, response, routerOf, tick, tool } from "./tools.ts";

const READ = { capabilities: ["read"] };
const counted = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

describe("what a handler returns", () => {
  const image = { type: "image", mimeType: "image/png", data: "AA==" };
  test.each([
    ["text", "hi", { content: [{ type: "text", text: "hi" }] }],
    ["nothing", undefined, { content: [] }],
    [
      "JSON",
      { at: new Date(0), ids: new Set([1]) },
      {
        content: [{ type: "text", text: '{"at":"1970-01-01T00:00:00.000Z","ids":[1]}' }],
        structuredContent: { at: "1970-01-01T00:00:00.000Z", ids: [1] },
      },
    ],
    [
      "JSON that looks like blocks",
      { content: [] },
      { content: [{ type: "text", text: '{"content":[]}' }], structuredContent: { content: [] } },
    ],
    [
      "blocks",
      toolResult(["a", image], [1]),
      { content: [{ type: "text", text: "a" }, image], structuredContent: [1] },
    ],
  ])("%s", async (_name, returned, expected) => {
    expect(unwrap(await routerOf([tool("t", async () => returned)]).call("t"))).toEqual(expected);
  });

  test("an error of its own", async () => {
    expect(errorOf(await routerOf([tool("t", () => toolError("Too many.", "limit"))]).call("t"))).toEqual({
      kind: "limit",
      message: "Too many.",
    });
  });

  test("a value that is not JSON", async () => {
    expect(errorOf(await routerOf([tool("t", () => ({ n: 1n }))]).call("t")).kind).toBe("invalid-output");
  });

  test("a result that breaks the output schema is an error that keeps the result", async () => {
    const error = errorOf(await routerOf([tool("t", () => ({ n: "seven" }), { output: counted })]).call("t"));
    expect(error.kind).toBe("invalid-output");
    expect(error.message).toMatch(/result\.n: must be integer[\s\S]*"seven"/);
  });
});

test("every fault is an answer that names its cause, and the other calls go on", async () => {
  const router = routerOf([
    tool("count", ({ n }) => `n=${n}`, { input: counted }),
    tool("sync", () => {
      throw new Error("boom");
    }),
    tool("async", () => Promise.reject(Object.create(null))),
  ]);
  const answers = await router.respond(
    response(["cuont"], ["count", '{"n":'], ["count", { n: [] }], ["sync"], ["async"], ["count", { n: "2" }]),
  );
  expect(answers.map((answer) => answer.call_id)).toEqual(["c0", "c1", "c2", "c3", "c4", "c5"]);
  expect(outputs(answers)).toEqual([
    'Error (unknown-tool): Unknown tool "cuont". Did you mean "count"?',
    expect.stringContaining("cut off"),
    expect.stringContaining("n: must be integer, not array"),
    'Error (failed): "sync" failed: boom',
    expect.stringContaining('"async" failed'),
    "n=2",
  ]);
  expect(router.events.filter((event) => event.callId === "c5")).toMatchObject([
    { type: "start", tool: "count" },
    { type: "repair", kind: "decoded-string", path: "n" },
    { type: "end", result: { ok: true }, durationMs: expect.any(Number) },
  ]);
});

test("a zod schema's defaults and refinements hold", async () => {
  const input = z.object({
    n: z
      .number()
      .refine((n) => n !== 13, "is unlucky")
      .default(1),
  });
  const router = routerOf([tool("t", ({ n }) => `n=${n}`, { input })]);
  expect(textOf(await router.call("t"))).toBe("n=1");
  expect(errorOf(await router.call("t", { n: 13 })).message).toContain("- n: is unlucky");
});

test("readers run together, others alone, and a reader never overtakes a writer", async () => {
  const log = [];
  const logged = async (_args, { callId }) => {
    log.push(`+${callId}`);
    await tick();
    log.push(`-${callId}`);
  };
  const router = routerOf([
    tool("r", logged, READ),
    tool("w", logged),
    tool("rw", logged, { capabilities: ["read", "edit"] }),
  ]);
  await Promise.all([
    router.respond(response(["r"], ["r"], ["w"], ["rw"], ["r"])),
    router.dispatch({ id: "d", name: "r" }),
  ]);
  expect(log.join(" ")).toBe("+c0 +c1 -c0 -c1 +c2 -c2 +c3 -c3 +c4 +d -c4 -d");
});

describe("cancelling", () => {
  test("mid-turn leaves every call answered, and starts no more", async () => {
    const controller = new AbortController();
    const later = vi.fn();
    let signal: AbortSignal;
    const stuck = (_args, ctx) => {
      signal = ctx.signal;
      setImmediate(() => controller.abort());
      return forever();
    };
    const router = routerOf([tool("done", () => "ok"), tool("stuck", stuck), tool("later", later)]);
    const answers = await router.respond(response(["done"], ["stuck"], ["later"]), { signal: controller.signal });
    expect(outputs(answers)).toEqual([
      "ok",
      expect.stringContaining("before it finished"),
      expect.stringContaining("before it started"),
    ]);
    expect([signal.aborted, later.mock.calls.length]).toEqual([true, 0]);
    expect(textOf(await router.call("done"))).toBe("ok");
  });

  test("a call that waits for its turn is answered at once, and does not let later ones past the running one", async () => {
    const { open, passed } = gate();
    const run = vi.fn(() => "ran");
    const router = routerOf([tool("slow", () => passed), tool("t", run)]);
    const controller = new AbortController();
    const [slow, waiting, after] = [
      router.call("slow"),
      router.call("t", {}, { signal: controller.signal }),
      router.call("t"),
    ];
    controller.abort();
    expect(errorOf(await waiting).kind).toBe("cancelled");
    await tick();
    expect(run).not.toHaveBeenCalled();
    open("slow");
    expect([textOf(await slow), textOf(await after)]).toEqual(["slow", "ran"]);
  });

  test("a timeout aborts the handler's signal", async () => {
    const aborted = gate();
    const router = routerOf([
      tool(
        "t",
        (_args, { signal }) => {
          signal.addEventListener("abort", () => aborted.open(signal.reason.name));
          return forever();
        },
        { timeoutMs: 5 },
      ),
    ]);
    expect(errorOf(await router.call("t")).kind).toBe("timeout");
    expect(await aborted.passed).toBe("TimeoutError");
  });

  test("close answers running calls and refuses later ones", async () => {
    const router = routerOf([tool("t", forever)]);
    const running = router.call("t");
    await router.close();
    expect([errorOf(await running).kind, errorOf(await router.call("t")).kind]).toEqual(["cancelled", "cancelled"]);
  });
});

test("a listener that throws costs no answer", async () => {
  const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const router = routerOf([tool("t", () => "ok")], { onEvent: () => Promise.reject(new Error("deaf")) });
  expect(textOf(await router.call("t"))).toBe("ok");
  await tick();
  expect(warned).toHaveBeenCalledWith(expect.stringContaining("deaf"));
  warned.mockRestore();
});

test("replace swaps the tools for every view, and calls in flight finish on the old ones", async () => {
  const { open, passed } = gate();
  const outer = tool("outer", (_args, ctx) => passed.then(() => ctx.invoke("inner")).then(textOf));
  const router = routerOf([outer, tool("inner", () => "old")]);
  const view = router.withWire({ wire: "anthropic" });
  const running = router.call("outer");
  router.replace(registryOf([tool("inner", () => "new")]));
  open();
  expect([textOf(await running), textOf(await router.call("inner"))]).toEqual(["old", "new"]);
  expect(view.specs().map((spec) => spec.name)).toEqual(["inner"]);
});

test("routers on one registry share their lowered schemas", () => {
  const registry = registryOf([tool("t", () => "", { input: counted })]);
  const [first, second] = [1, 2].map(() => createRouter(registry, { wire: "openai-responses", strict: true }).specs());
  expect(first).not.toBe(second);
  expect(first[0].parameters).toBe(second[0].parameters);
});

test.each([
  [{ sandobx: "read-only" }, 'Did you mean "sandbox"?'],
  [{ sandbox: "readonly" }, 'Did you mean "read-only"?'],
  [{ wire: "antropic" }, 'Did you mean "anthropic"?'],
  [{ cwd: "/no/such/folder" }, "must be a folder"],
  [{ limits: { resultBytes: 0 } }, "above zero"],
  [{ scopes: "admin" }, "must be a list"],
  [{ state: { version: 99 } }, "newer toolrack"],
  [{ state: "{}" }, "parse it first"],
])("the options %j are refused", (options, cause) => {
  expect(() => createRouter(registryOf([]), options)).toThrow(ConfigError);
  expect(() => createRouter(registryOf([]), options)).toThrow(cause);
});

test("a builder in place of a registry, and a wire method without a wire, say what to do", () => {
  expect(() => createRouter(RegistryBuilder.empty())).toThrow("call build()");
  expect(() => createRouter(registryOf([])).specs()).toThrow("has no wire");
});

test("an editing tool that ignores its timeout finishes before the next call starts", async () => {
  const { open, passed } = gate();
  const next = vi.fn();
  const router = routerOf([tool("slow", () => passed, { capabilities: ["edit"], timeoutMs: 1 }), tool("next", next)]);
  const [slow, after] = [router.call("slow"), router.call("next")];
  expect(errorOf(await slow).kind).toBe("timeout");
  await tick();
  expect(next).not.toHaveBeenCalled();
  open();
  expect((await after).ok).toBe(true);
});

test("a thrown error keeps its cause, and a stream is no result", async () => {
  const router = routerOf([
    tool("fetching", () => Promise.reject(new Error("fetch failed", { cause: new Error("ECONNREFUSED") }))),
    tool("streaming", async function* () {
      yield 1;
    }),
  ]);
  expect(errorOf(await router.call("fetching")).message).toBe('"fetching" failed: fetch failed (ECONNREFUSED)');
  expect(errorOf(await router.call("streaming")).kind).toBe("invalid-output");
});
