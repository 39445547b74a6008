import { describe, expect, test } from "vitest";
import { convertTools } from "../../src/index.ts";
import { unwrap } from "../support/results.ts";
import { answersIn, callsIn, object, PROVIDER_WIRES, registryOf, responseOn, routerOn, tool } from "./support.ts";

const inputSchema = object(
  {
    "the key": { type: "string" },
    env: { type: "object", additionalProperties: { type: "integer" } },
    dry: { type: "boolean" },
  },
  ["the key"],
);
const registry = registryOf(tool("jobs/run", inputSchema), tool("ping"));
const ID_RULES = {
  "openai-responses": /^[\w-]{1,64}$/,
  "openai-chat": /^[\w-]{1,40}$/,
  anthropic: /^[\w-]+$/,
  bedrock: /^[\w-]{1,64}$/,
};

const turnOf = (router, response) =>
  Promise.all(router.calls(response).map(async (call) => ({ call, result: await router.dispatch(call) })));
const pings = (ids) =>
  ids.map((id) => ({ call: { id, name: "ping", arguments: {} }, result: { ok: true, value: { content: [] } } }));

describe.for(PROVIDER_WIRES)("from %s", (from) => {
  test.for(PROVIDER_WIRES)("to %s, calls keep their meaning and failures stay failures", async (to) => {
    const args = { "the key": "k", env: { A: 1 } };
    const on = (wire) =>
      unwrap(
        convertTools([{ name: "jobs/run", inputSchema }], { wire, strict: true }).toWire({
          name: "jobs/run",
          arguments: args,
        }),
      );
    const source = routerOn(from, registry, { strict: true });
    const turn = await turnOf(
      source,
      responseOn(from, [
        { id: "a", name: on(from).name, args: on(from).arguments },
        { id: "b", name: on(from).name, args: '{"the key": "k' },
        { id: "c", name: "no such.tool!", args: { x: 1 } },
      ]),
    );
    expect(turn[0].call).toEqual({ id: "a", name: "jobs/run", arguments: args });

    const history = source.withWire({ wire: to, strict: true }).encode(JSON.parse(JSON.stringify(turn)));
    expect(callsIn(history).map(({ name, args }) => [name, args])).toEqual([
      [on(to).name, on(to).arguments],
      [on(to).name, { invalid_arguments: '{"the key": "k' }],
      [expect.stringMatching(/^no_such[._]tool_$/), { x: 1 }],
    ]);
    const answers = answersIn(to, history);
    expect(answers.map(({ failed }) => failed)).toEqual([false, true, true]);
    expect(JSON.parse(answers[0].text)).toEqual(args);
    expect(answers.map(({ id }) => id)).toEqual(callsIn(history).map(({ id }) => id));
  });
});

test.for(Object.entries(ID_RULES))("%s gets legal, distinct and stable ids", ([wire, rule]) => {
  const turn = pings([
    "kept",
    "kept",
    "kept",
    "functions.ping:0",
    "x".repeat(41),
    "x".repeat(65),
    "",
    "",
    undefined,
    7,
  ]);
  const history = routerOn(wire, registry).encode(turn);
  const ids = callsIn(history).map(({ id }) => id);
  expect(ids).toEqual(["kept", ...Array(9).fill(expect.stringMatching(rule))]);
  expect(new Set(ids).size).toBe(10);
  expect(answersIn(wire, history).map(({ id }) => id)).toEqual(ids);
  expect(routerOn(wire, registry).encode(turn)).toEqual(history);
});

test("Chat gets at most 128 calls in a message, and an empty turn is no history", () => {
  const router = routerOn("openai-chat", registry);
  const history = router.encode(pings(Array(130).fill("a")));
  expect(history.flatMap(({ tool_calls }, index) => (tool_calls ? [[index, tool_calls.length]] : []))).toEqual([
    [0, 128],
    [129, 2],
  ]);
  expect(router.encode([])).toEqual([]);
});

test("MCP's history is requests, then results", () => {
  expect(routerOn("mcp", registry).encode(pings(["a"]))).toEqual([{ name: "ping", arguments: {} }, { content: [] }]);
});

describe("Gemini", () => {
  const ping = { name: "ping", args: {} };
  const replayed = async (calls) => {
    const router = routerOn("gemini", registry);
    return router.encode(await turnOf(router, responseOn("gemini", calls)));
  };

  test("a call without an id is answered without one", async () => {
    expect(await routerOn("gemini", registry).respond(responseOn("gemini", [ping]))).toStrictEqual([
      { role: "user", parts: [{ functionResponse: { name: "ping", response: { output: "{}" } } }] },
    ]);
  });

  test("the ids made for it are the same in another process, and differ between calls and turns", () => {
    const idsIn = (responseId) =>
      routerOn("gemini", registry)
        .calls({ ...responseOn("gemini", [ping, ping]), responseId })
        .map(({ id }) => id);
    expect(idsIn("one")).toEqual(idsIn("one"));
    expect(new Set([...idsIn("one"), ...idsIn("two")]).size).toBe(4);
  });

  test("its own turn goes back with its signature, and with only the ids that it gave", async () => {
    const [calls, answers] = await replayed([{ ...ping, id: "g1", signature: "c2ln" }, ping]);
    expect(calls.parts).toStrictEqual([
      { functionCall: { id: "g1", ...ping }, thoughtSignature: "c2ln" },
      { functionCall: ping },
    ]);
    expect(answersIn("gemini", [answers]).map(({ id }) => id)).toEqual(["g1", undefined]);
  });

  test("another provider's turn gets the stand-in signature, and no ids", () => {
    expect(routerOn("gemini", registry).encode(pings(["a", "b"]))[0].parts).toStrictEqual([
      { functionCall: ping, thoughtSignature: "skip_thought_signature_validator" },
      { functionCall: ping },
    ]);
  });

  test("its signature goes to no other provider", async () => {
    const router = routerOn("gemini", registry);
    const turn = await turnOf(router, responseOn("gemini", [{ ...ping, signature: "c2ln" }]));
    for (const wire of Object.keys(ID_RULES))
      expect(JSON.stringify(router.withWire({ wire }).encode(turn))).not.toContain("c2ln");
  });
});
