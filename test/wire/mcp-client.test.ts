import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { defineTool, RegistryBuilder, toolResult } from "../../src/index.ts";
import { object, png, registryOf, routerOn, tool } from "./support.ts";

/** The official client, which checks every result, against a peer that sends the wire's values untouched. */
async function clientOf(registry) {
  const router = routerOn("mcp", registry);
  const [near, far] = InMemoryTransport.createLinkedPair();
  const methods = {
    initialize: ({ params: { protocolVersion } }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "wire", version: "1" },
    }),
    "tools/list": () => ({ tools: router.specs() }),
    "tools/call": async (request) => (await router.respond(request))[0],
  };
  far.onmessage = async (request) => {
    if (request.id === undefined) return;
    const result = JSON.parse(JSON.stringify(await methods[request.method](request)));
    await far.send({ jsonrpc: "2.0", id: request.id, result });
  };
  await far.start();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  onTestFinished(() => client.close());
  return client;
}

test("the client takes a list with boolean schemas, a list as output and ill-typed hints", async () => {
  const annotations = { title: 4, destructiveHint: "no", idempotentHint: true };
  const registry = RegistryBuilder.empty()
    .add(
      defineTool({
        name: "list all",
        description: "",
        input: object({ any: true, none: false }, []),
        output: { type: "array" },
        run: () => [1],
      }),
    )
    .pushSpec(
      { kind: "function", name: "hinted", title: "Hinted", description: "", inputSchema: {}, annotations },
      { capabilities: ["read"] },
    )
    .registerHandler("hinted", () => "")
    .build();
  const client = await clientOf(registry);
  const { tools } = await client.listTools();
  expect(
    tools.map(({ name, title, outputSchema, annotations }) => ({ name, title, outputSchema, annotations })),
  ).toEqual([
    { name: "list_all" },
    { name: "hinted", title: "Hinted", annotations: { idempotentHint: true, readOnlyHint: true } },
  ]);
  expect(await client.callTool({ name: "list_all" })).toEqual({ content: [{ type: "text", text: "[1]" }] });
});

test("the client takes every kind of result, and checks structured content against the declared schema", async () => {
  const content = [
    { type: "text", text: "All." },
    { type: "image", mimeType: "image/png", data: png() },
    { type: "audio", mimeType: "audio/wav", data: "AAAA" },
    { type: "resource_link", uri: "a://b", name: "b" },
    { type: "resource", resource: { uri: "a://c", text: "c" } },
    { type: "resource", resource: { uri: "a://d", blob: "AAAA" } },
  ];
  const count = object({ n: { type: "integer" } });
  const counter = defineTool({ name: "count", description: "", input: count, output: count, run: (args) => args });
  const client = await clientOf(
    registryOf(
      tool("all", object(), () => toolResult(content)),
      counter,
    ),
  );
  expect((await client.listTools()).tools[1].outputSchema).toEqual(count);
  expect(await client.callTool({ name: "all" })).toEqual({ content });
  expect(await client.callTool({ name: "count", arguments: { n: 2 } })).toEqual({
    content: [{ type: "text", text: '{"n":2}' }],
    structuredContent: { n: 2 },
  });
  expect(await client.callTool({ name: "count", arguments: {} })).toMatchObject({ isError: true });
});
