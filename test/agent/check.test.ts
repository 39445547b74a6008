import { Type } from "typebox";
import { expect, test, vi } from "vitest";
import { checkPlan, readPlan, runPlan } from "../../src/agent/index.ts";
import { errorOf, unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";
import { listStore, ref, routerOf, tool } from "./support.ts";

const run = vi.fn();
const form = (kind, field) => Type.Object({ kind: Type.Literal(kind), [field]: Type.Number() });
const input = Type.Object(
  {
    count: Type.Integer(),
    name: Type.Optional(Type.String({ pattern: "^[a-z]+$" })),
    tags: Type.Optional(Type.Array(Type.Number(), { minItems: 2, uniqueItems: true })),
    shape: Type.Optional(Type.Union([form("circle", "radius"), form("square", "side")])),
  },
  { additionalProperties: false },
);
const tools = [
  tool("any", run, { short: "a" }),
  tool("typed", run, { input }),
  tool("admin", run, { scopes: ["admin"] }),
  tool("hidden", run, { visible: () => false }),
  tool("edit", run, { capabilities: ["edit"] }),
];
const router = routerOf(tools, { scopes: [], sandbox: "read-only" });
const after = (...steps) => ({ steps: [{ id: "a", tool: "any" }, ...steps] });
const A = ref("steps.a.x");

test.each([
  [{ tool: "any", arg: {} }, "steps[1].arg: is not a known key"],
  [{ args: {} }, "steps[1].tool: must be the name"],
  ["any", "steps[1]: must be an object"],
  [{ tool: "tiped" }, 'Did you mean "typed"?'],
  [{ id: "a", tool: "any" }, "already the id of steps[0]"],
  [{ id: "a.b", tool: "any" }, "steps[1].id: must be"],
  [{ id: { toString: 1 }, tool: "any" }, "steps[1].id: must be"],
  [{ id: ["b"], tool: "any" }, "steps[1].id: must be"],
  [{ tool: "any", args: [] }, "steps[1].args: must be an object"],
  [{ tool: "any", args: { x: [ref("steps.b")] } }, 'steps[1].args.x[0]: Unknown step "b"'],
  [{ id: "me", tool: "any", args: { x: ref("steps.me") } }, "has not run by then"],
  [{ tool: "any", args: { x: ref("steps.a.") } }, "cannot be read"],
  [{ tool: "any", args: { x: Number.NaN } }, "not a finite number"],
  [{ tool: "any", retry: -1 }, "steps[1].retry: must be a whole number"],
  [{ tool: "any", retry: { times: 1, on: ["denied"] } }, "retry.on: must be a list out of"],
  [{ tool: "admin" }, 'needs the scope "admin"'],
  [{ tool: "hidden" }, "not available"],
  [{ tool: "edit" }, "sandbox is read-only"],
  [{ tool: "typed", args: { count: "many" } }, "args.count: must be integer"],
  [{ tool: "typed", args: { name: A } }, "args.count: is required"],
  [{ tool: "typed", args: { count: A, name: "UPPER" } }, "args.name: must match"],
  [{ tool: "typed", args: { count: A, nonsense: A } }, "args.nonsense: is not a known field"],
  [{ tool: "typed", args: { count: 1, tags: [A, "x"] } }, "args.tags[1]: must be number"],
])("%j stops the plan before its first step", async (step, message) => {
  const memory = listStore();
  const error = errorOf(await runPlan(router, after(step), { memory }));
  expect(error).toMatchObject({ kind: "invalid-plan", message: expect.stringContaining(message) });
  expect(run).not.toHaveBeenCalled();
  expect(memory.records).toEqual([]);
});

test.each([
  A,
  { count: A, name: `x${A}` },
  { count: "3", name: A },
  { count: 1, tags: A },
  { count: 1, tags: [A, A] },
  { count: 1, shape: { kind: A, side: 1 } },
  { count: 1, shape: { kind: "circle", radius: A } },
])("%j may yet be valid", (args) => {
  expect(checkPlan(router, after({ tool: "typed", args }, { tool: "a" }))).toMatchObject({ ok: true });
});

test("every fault is named at once", () => {
  const plan = {
    step: 1,
    steps: [
      { tool: "any", args: { x: ref("steps.step2") } },
      { tool: "any", retries: 1 },
    ],
  };
  expect(errorOf(checkPlan(router, plan)).message.match(/^- [^:]+/gm)).toEqual([
    "- step",
    "- steps[0].args.x",
    "- steps[1].retries",
  ]);
});

test("a tool outside the mode is refused", () => {
  expect(errorOf(checkPlan(routerOf(tools, { mode: "ask" }), { steps: [{ tool: "edit" }] })).message).toContain(
    '"ask"',
  );
});

test("a plan reads the same from JSON and YAML, as people save them", async () => {
  const dir = scratch({
    "a.json": '\uFEFF// note\r\n{ "steps": [{ "tool": "any", "args": { "x": "no" } },] }',
    "b.yaml": Buffer.from("\uFEFFsteps:\r\n  - tool: any\r\n    args: { x: no }\r\n", "utf16le"),
    "c.yaml": "steps:\n  - tool: any\n   args: 1",
  });
  for (const file of ["a.json", "b.yaml"]) {
    expect(unwrap(await readPlan(`${dir}/${file}`))).toEqual({ steps: [{ tool: "any", args: { x: "no" } }] });
  }
  expect(errorOf(await readPlan(`${dir}/c.yaml`)).message).toContain("c.yaml, line 3");
});
