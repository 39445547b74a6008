import { SpanStatusCode } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { toolSpans } from "../../src/adapters/otel.ts";
import { toolError } from "../../src/index.ts";
import { routerOf, tool } from "../router/tools.ts";

async function spansOf(options) {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const tools = [
    tool("inner", () => toolError("secret", "limit")),
    tool("outer", (_args, ctx) => ctx.invoke("inner").then(() => "done")),
  ];
  const router = routerOf(tools, { onEvent: toolSpans({ tracer: provider.getTracer("test"), ...options }) });
  await router.dispatch({ id: "c1", name: "outer", arguments: { key: "secret" } });
  await provider.forceFlush();
  return exporter.getFinishedSpans();
}

test("each call is a span under the GenAI conventions, nested as the calls are, with no content", async () => {
  const [inner, outer] = await spansOf({});
  expect([outer.name, outer.attributes]).toEqual([
    "execute_tool outer",
    {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "outer",
      "gen_ai.tool.call.id": "c1",
      "gen_ai.tool.type": "function",
    },
  ]);
  expect(inner.parentSpanContext.spanId).toBe(outer.spanContext().spanId);
  expect([inner.status, inner.attributes["error.type"]]).toEqual([{ code: SpanStatusCode.ERROR }, "limit"]);
});

test("content is recorded on request", async () => {
  const [, outer] = await spansOf({ recordContent: true });
  expect(outer.attributes).toMatchObject({
    "gen_ai.tool.call.arguments": '{"key":"secret"}',
    "gen_ai.tool.call.result": "done",
  });
});
