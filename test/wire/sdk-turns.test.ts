import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { convertTools, toolResult } from "../../src/index.ts";
import { json, loopback } from "./loopback.ts";
import { SDKS } from "./sdks.ts";
import {
  answersIn,
  callsIn,
  declarationsIn,
  object,
  PROVIDER_WIRES,
  png,
  registryOf,
  responseOn,
  routerOn,
  tool,
} from "./support.ts";

beforeEach(() => {
  for (const name of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(name, "/dev/null");
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  onTestFinished(() => void vi.unstubAllEnvs());
});

const label = object(
  {
    id: { type: "integer" },
    tags: { type: "object", additionalProperties: { type: "string" } },
    note: { type: "string" },
  },
  ["id"],
);

/** A full turn: a request, the scripted calls, and a second request with their answers. */
async function turn(wire, { streamed, strict = false, cut = false }, calls) {
  const sdk = SDKS[wire];
  const ran = [];
  const registry = registryOf(
    tool("issues/label", label, (args) => {
      ran.push(args);
      return `Labelled ${args.id}.`;
    }),
    tool("snap", object(), () => toolResult(["Here.", { type: "image", mimeType: "image/png", data: png() }])),
  );
  const router = routerOn(wire, registry, { strict });
  const { toWire } = convertTools(
    registry.list().map(({ spec }) => spec),
    { wire, strict },
  );
  const said = calls.map((call, index) => {
    const { name = call.name, arguments: args = call.arguments } = toWire(call).value ?? {};
    return { id: `id${index}`, name, args };
  });
  const scripted = responseOn(wire, said, cut);
  const { url, requests } = await loopback(streamed ? sdk.stream(scripted) : json(scripted), sdk);

  const history = [sdk.question];
  const { response, turn } = await sdk.ask(url, history, router.specs(), streamed);
  if (turn) history.push(...turn, ...(await router.respond(response)));
  else
    history.push(
      ...router.encode(
        await Promise.all(router.calls(response).map(async (call) => ({ call, result: await router.dispatch(call) }))),
      ),
    );
  await sdk.ask(url, history, router.specs(), streamed);
  const [first, second] = requests.map(sdk.sent);
  return { router, ran, said, first, second };
}

/** The Google SDK writes `parameters` with its types in capitals. */
const asSent = (wire, tools) =>
  wire === "gemini-openapi"
    ? JSON.parse(JSON.stringify(tools).replace(/"type":"[a-z]+"/g, (pair) => `"type":${pair.slice(7).toUpperCase()}`))
    : tools;

describe.for(PROVIDER_WIRES)("%s", (wire) => {
  describe.for([{ streamed: false }, { streamed: true }])("streamed: $streamed", ({ streamed }) => {
    test.for([{ strict: false }, { strict: true }])("a full turn, strict: $strict", async ({ strict }) => {
      const args = { id: 7, tags: { "a b": "ü\n😀" } };
      const { router, ran, said, first, second } = await turn(wire, { streamed, strict }, [
        { name: "issues/label", arguments: args },
        { name: "snap", arguments: {} },
        { name: "missing", arguments: { a: 1 } },
      ]);
      expect(ran).toEqual([args]);
      expect(first.tools).toEqual(asSent(wire, router.specs()));
      expect(second.tools).toEqual(first.tools);
      expect(callsIn(second.history)).toEqual(said);
      expect(answersIn(wire, second.history)).toEqual([
        { id: "id0", failed: false, text: "Labelled 7." },
        { id: "id1", failed: false, text: expect.stringMatching(/^Here\./) },
        { id: "id2", failed: true, text: expect.stringContaining('"missing"') },
      ]);
      expect(JSON.stringify(second.history)).toContain(png());
    });

    test("the last call of a truncated response does not run, though what came of it is valid", async () => {
      const { ran, second } = await turn(wire, { streamed, cut: true }, [
        { name: "issues/label", arguments: { id: 1 } },
        { name: "issues/label", arguments: { id: 2, note: "half" } },
      ]);
      expect(ran).toEqual([{ id: 1 }]);
      expect(callsIn(second.history).map(({ id }) => id)).toEqual(["id0", "id1"]);
      expect(answersIn(wire, second.history)).toEqual([
        { id: "id0", failed: false, text: "Labelled 1." },
        { id: "id1", failed: true, text: expect.stringContaining("cut off") },
      ]);
    });
  });

  test.for([{ strict: false }, { strict: true }])(
    "the SDK neither damages a schema nor changes ours, strict: $strict",
    async ({ strict }) => {
      const awkward = {
        ...object({
          ["__proto__"]: { type: "string" },
          maybe: {
            anyOf: [{ type: "array", items: { type: "string" } }, { type: "null" }],
            description: "Kept words.",
          },
          either: { type: ["string", "integer", "null"], description: "More words." },
          nothing: { type: "null" },
          branch: { anyOf: [{ type: "string" }, { type: "integer" }, { type: "null", description: "Unset." }] },
          choice: { enum: ["a", 1, null] },
          properties: object({ type: { const: "x" }, anyOf: { type: "boolean", default: false } }),
          tree: { $ref: "#/$defs/tree" },
        }),
        $schema: "https://json-schema.org/draft/2020-12/schema",
        $defs: { tree: object({ children: { type: "array", items: { $ref: "#/$defs/tree" } } }, []) },
      };
      const router = routerOn(wire, registryOf(tool("awkward", awkward)), { strict });
      const before = JSON.stringify(router.specs());
      const { url, requests } = await loopback(json(responseOn(wire, [])), SDKS[wire]);
      await SDKS[wire].ask(url, [SDKS[wire].question], router.specs(), false);
      const { tools } = SDKS[wire].sent(requests[0]);
      expect(tools).toEqual(asSent(wire, JSON.parse(before)));
      expect(JSON.stringify(declarationsIn(tools))).toMatch(/proto.*Kept words.*More words/);
      expect(JSON.stringify(router.specs())).toBe(before);
    },
  );
});

describe("what OpenAI's stream helpers do to strict tools", () => {
  const calls = [{ name: "issues/label", arguments: { id: 1 } }];

  test("the Responses helper adds a field that the API refuses, which the harness must drop", async () => {
    const { second } = await turn("openai-responses", { streamed: true, strict: true }, calls);
    expect(second.history[1]).toHaveProperty("parsed_arguments");
  });

  test("the Chat helper throws at a truncated response, before toolrack sees it", async () => {
    await expect(turn("openai-chat", { streamed: true, strict: true, cut: true }, calls)).rejects.toThrow(
      /length limit/,
    );
  });
});
