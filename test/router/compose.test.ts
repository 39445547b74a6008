import { describe, expect, test, vi } from "vitest";
import { collectStats } from "../../src/index.ts";
import { errorOf, textOf } from "../support/results.ts";
import { forever, gate, outputs, response, routerOf, tick, tool } from "./tools.ts";

const READ = { capabilities: ["read"] };
const counted = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const count = tool("count", ({ n }) => ({ n }), { input: counted, output: counted });
const calling = (name, target, more = {}) =>
  tool(
    name,
    async (args, ctx) => {
      const result = await ctx.invoke(target, args);
      return result.ok ? textOf(result) : `${result.error.kind}: ${result.error.message}`;
    },
    more,
  );

describe("middleware", () => {
  test("wraps every call, first outermost, nested ones too, and sees repaired arguments", async () => {
    const log = [];
    const logging = (label) => async (call, ctx, next) => {
      log.push(`${label}>${call.name}:${JSON.stringify(call.arguments.n)}`);
      const result = await next(call, ctx);
      log.push(`${label}<`);
      return result;
    };
    const router = routerOf([count, calling("outer", "count")], { middleware: [logging("a"), logging("b")] });
    expect(outputs(await router.respond(response(["outer", { n: "1" }])))).toEqual(['{"n":1}']);
    expect(log.join(" ")).toBe('a>outer:"1" b>outer:"1" a>count:1 b>count:1 b< a< b< a<');
  });

  const through = (layer, tools = [count], options = {}) => routerOf(tools, { middleware: [layer], ...options });

  test("what it passes on is validated, permitted and approved", async () => {
    const tools = [
      count,
      tool("admin", () => "ran", { scopes: ["admin"] }),
      tool("asks", () => "ran", { needsApproval: true }),
    ];
    const kindWith = async (change) =>
      errorOf(
        await through((call, ctx, next) => next({ ...call, ...change }, ctx), tools, { scopes: [] }).call("count", {
          n: 1,
        }),
      ).kind;
    expect(await kindWith({ arguments: {} })).toBe("invalid-arguments");
    expect([await kindWith({ name: "admin" }), await kindWith({ name: "asks" })]).toEqual(["denied", "denied"]);
  });

  test("can supply missing arguments, and another context", async () => {
    const who = tool("who", ({ n }, ctx) => `${ctx.context} ${n}`, { input: counted });
    const layer = (call, ctx, next) => next({ ...call, arguments: { n: 2 } }, { ...ctx, context: "inner" });
    expect(textOf(await through(layer, [who], { context: "outer" }).call("who", {}))).toBe("inner 2");
  });

  test("that answers by itself has its answer checked, and never sees a call that is not permitted", async () => {
    const layer = vi.fn(() => ({ ok: true, value: { content: [], structuredContent: { n: "x" } } }));
    const router = through(layer, [count, tool("admin", () => "", { scopes: ["admin"] })], { scopes: [] });
    expect(errorOf(await router.call("admin")).kind).toBe("denied");
    expect(layer).not.toHaveBeenCalled();
    expect(errorOf(await router.call("count", { n: 1 })).kind).toBe("invalid-output");
  });

  test("can retry a timeout, as each attempt has its own clock and signal", async () => {
    const signals = [];
    const flaky = tool("flaky", (_args, ctx) => (signals.push(ctx.signal) === 1 ? forever() : "second"), {
      timeoutMs: 200,
    });
    const retry = async (call, ctx, next) => {
      const first = await next(call, ctx);
      return first.ok ? first : next(call, ctx);
    };
    expect(textOf(await through(retry, [flaky]).call("flaky"))).toBe("second");
    expect(signals.map((signal) => signal.aborted)).toEqual([true, false]);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("oops")), "failed"],
    ["gives no Result", () => undefined, "failed"],
    ["hangs", forever, "timeout"],
  ])("that %s still leaves the call answered", async (_name, layer, kind) => {
    expect(errorOf(await through(layer, [count], { limits: { timeoutMs: 200 } }).call("count", { n: 1 })).kind).toBe(
      kind,
    );
  });
});

describe("ctx.invoke", () => {
  test("has its own context and events, and its own schemas", async () => {
    const router = routerOf([count, calling("outer", "count")]);
    expect(textOf(await router.dispatch({ id: "p", name: "outer", arguments: {} }))).toContain("n: is required");
    expect(router.events.map(({ type, callId, parentId }) => [type, callId, parentId])).toEqual([
      ["start", "p", undefined],
      ["start", "p.1", "p"],
      ["end", "p.1", "p"],
      ["end", "p", undefined],
    ]);
  });

  test("has no more rights than its caller", async () => {
    const admin = tool("admin", () => "ran", { scopes: ["admin"] });
    const edit = tool("edit", () => "ran", { capabilities: ["edit"] });
    const tools = [admin, edit, calling("a", "admin", READ), calling("e", "edit", READ)];
    expect(textOf(await routerOf(tools, { scopes: [] }).call("a"))).toMatch(/^denied/);
    expect(textOf(await routerOf(tools, { sandbox: "read-only" }).call("e"))).toMatch(/^denied/);
  });

  test("is limited in depth, and the error shows the chain", async () => {
    const router = routerOf([calling("ping", "pong"), calling("pong", "ping")], { limits: { invokeDepth: 2 } });
    expect(textOf(await router.call("ping"))).toBe(
      "limit: Calls nest deeper than the limit of 2: ping > pong > ping > pong.",
    );
  });

  test("from parallel readers cannot deadlock, and the writers that they call still run alone", async () => {
    const log = [];
    const logged = async (_args, { callId }) => {
      log.push(`+${callId}`);
      await tick();
      log.push(`-${callId}`);
      return "ok";
    };
    const router = routerOf([tool("write", logged), tool("read", logged, READ), calling("via", "write", READ)]);
    expect(outputs(await router.respond(response(["read"], ["via"], ["via"], ["write"])))).toEqual([
      "ok",
      "ok",
      "ok",
      "ok",
    ]);
    expect(log.join(" ")).toMatch(/^\+c0 -c0 \+(c[12]\.1) -\1 \+(c[12]\.1) -\2 \+c3 -c3$/);
  });

  test("is cancelled with its caller, and when its caller returns without it", async () => {
    const [started, controller] = [gate(), new AbortController()];
    const signals = [];
    const stuck = tool("stuck", (_args, ctx) => {
      signals.push(ctx.signal);
      started.open();
      return forever();
    });
    const careless = tool("careless", async (_args, ctx) => {
      void ctx.invoke("stuck");
      await tick();
    });
    const router = routerOf([stuck, calling("outer", "stuck"), careless]);
    const running = router.call("outer", {}, { signal: controller.signal });
    await started.passed;
    controller.abort();
    expect(errorOf(await running).kind).toBe("cancelled");
    await router.call("careless");
    expect(signals.map((signal) => signal.aborted)).toEqual([true, true]);
  });

  test("gets a large result whole", async () => {
    const size = tool("size", async (_args, ctx) => String(textOf(await ctx.invoke("big")).length));
    expect(textOf(await routerOf([tool("big", () => "x".repeat(200_000)), size]).call("size"))).toBe("200000");
  });
});

describe("who sees a tool", () => {
  const tools = [
    tool("open", () => "ran"),
    tool("refund", () => "ran", { scopes: ["orders", "money"] }),
    tool("beta", () => "ran", { visible: (context) => context.beta }),
  ];
  const roles = { clerk: ["orders"], treasurer: ["money"], owner: ["*"] };

  test.each([
    [{ context: { beta: true } }, "open refund beta"],
    [{ scopes: [] }, "open"],
    [{ roles, role: "clerk" }, "open"],
    [{ roles, role: "clerk", scopes: ["money"] }, "open refund"],
    [{ roles, role: ["clerk", "treasurer"] }, "open refund"],
    [{ roles, role: "owner" }, "open refund"],
  ])("with %j, exactly the shown tools run", async (options, names) => {
    const router = routerOf(tools, options);
    const results = await Promise.all(tools.map(({ name }) => router.call(name)));
    expect(
      router
        .specs()
        .map((spec) => spec.name)
        .join(" "),
    ).toBe(names);
    expect(
      tools
        .filter((_tool, index) => results[index].ok)
        .map(({ name }) => name)
        .join(" "),
    ).toBe(names);
  });

  test("a hidden tool is never suggested, and an unknown role is refused", async () => {
    expect(errorOf(await routerOf(tools, { scopes: [] }).call("refnud")).message).not.toContain("refund");
    expect(() => routerOf(tools, { roles, role: "clark" })).toThrow('Did you mean "clerk"?');
  });
});

test("progress reaches the router's listener and the call's, and nothing follows the end", async () => {
  const heard = [];
  let progress: (update) => void;
  const router = routerOf([
    tool("t", (_args, ctx) => {
      ({ progress } = ctx);
      progress({ progress: 1, total: 2 });
    }),
  ]);
  await router.call("t", {}, { onEvent: (event) => heard.push(event) });
  progress("late");
  expect(heard).toMatchObject([{ type: "start" }, { type: "progress", progress: 1, total: 2 }, { type: "end" }]);
  expect(router.events).toEqual(heard);
});

test("collectStats counts calls and errors, and gives latencies", async () => {
  const stats = collectStats();
  await routerOf([count], { onEvent: stats.onEvent }).respond(response(["count", { n: 1 }], ["count"], ["x"], ["y"]));
  for (let durationMs = 1; durationMs <= 100; durationMs++)
    stats.onEvent({ type: "end", tool: "timed", result: { ok: true }, durationMs });
  const rows = Object.fromEntries(stats.snapshot().map((row) => [row.tool, row]));
  expect(rows).toMatchObject({
    count: { calls: 2, errors: { "invalid-arguments": 1 } },
    "(unknown)": { calls: 2 },
    timed: { calls: 100, meanMs: 50.5, p50Ms: 50, p95Ms: 95, maxMs: 100 },
  });
});

test("a handler may return what ctx.invoke gave, and a failure stays one", async () => {
  const router = routerOf([count, tool("alias", (args, ctx) => ctx.invoke("count", args))]);
  expect(textOf(await router.call("alias", { n: 1 }))).toBe('{"n":1}');
  expect(errorOf(await router.call("alias")).kind).toBe("invalid-arguments");
});

test("a tool that invokes an unknown one is not itself counted as unknown", async () => {
  const stats = collectStats();
  await routerOf([tool("outer", (_args, ctx) => ctx.invoke("gone"))], { onEvent: stats.onEvent }).call("outer");
  expect(stats.snapshot()).toMatchObject([{ tool: "(unknown)" }, { tool: "outer", errors: { failed: 1 } }]);
});
