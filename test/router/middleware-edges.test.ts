import { expect, test } from "vitest";
import { errorOf } from "../support/results.ts";
import { outputs, response, routerOf, tool } from "./tools.ts";

const plain = tool("plain", () => "ran");

test.each([
  [{ ok: true, value: { content: [null, "kept", { type: "resource" }] } }, 'kept\n{"type":"resource"}'],
  [{ ok: false, error: { kind: "limit", message: "slow down", content: [null] } }, "Error (limit): slow down"],
  [{ ok: false, error: new Error("no kind") }, "Error (failed): no kind"],
  [{ ok: true, value: { content: [], structuredContent: { n: 1n } } }, expect.stringContaining("is not JSON")],
])("a malformed result from middleware costs no call its answer (%#)", async (result, answer) => {
  const router = routerOf([plain], {
    middleware: [(call, ctx, next) => (call.id === "c0" ? result : next(call, ctx))],
  });
  expect(outputs(await router.respond(response(["plain"], ["plain"])))).toEqual([answer, "ran"]);
});

test.each([
  [{ middleware: [false, () => {}] }, "middleware[0] must be a function"],
  [{ onEvent: [() => {}] }, "onEvent must be a function"],
  [{ approve: true }, "approve must be a function"],
])("%j is refused, so that no safeguard is skipped", (options, cause) => {
  expect(() => routerOf([plain], options)).toThrow(cause);
});

test("a visible() that gives a promise hides its tool, and says why", async () => {
  const router = routerOf([tool("late", () => "ran", { visible: async () => false })]);
  expect(router.specs()).toEqual([]);
  expect(errorOf(await router.call("late")).message).toContain("must answer at once");
});

test.each(["admin", "by_handler", "by_middleware"])("a context that middleware narrowed holds for %s", async (name) => {
  const tools = [
    tool("admin", () => "ran", { visible: (user) => user.admin }),
    tool("by_handler", (_args, ctx) => ctx.invoke("admin")),
    tool("by_middleware", () => "ran"),
  ];
  const middleware = [
    (call, ctx, next) => next(call, call.parentId ? ctx : { ...ctx, context: { admin: false } }),
    (call, ctx, next) => (call.name === "by_middleware" ? ctx.invoke("admin") : next(call, ctx)),
  ];
  const router = routerOf(tools, { context: { admin: true }, middleware });
  expect(errorOf(await router.call(name)).kind).toBe("denied");
});
