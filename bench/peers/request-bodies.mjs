// Each peer takes MCP tools through its own code to a request for OpenAI's Responses API. The injected fetch keeps the
// body and refuses the request, so nothing leaves the process.
import { createOpenAI } from "@ai-sdk/openai";
import { normalizeContext } from "@earendil-works/pi-ai";
import { stream } from "@earendil-works/pi-ai/api/openai-responses";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, mcpToFunctionTool, OpenAIResponsesModel, Runner, setTracingDisabled } from "@openai/agents";
import { dynamicTool, generateText, jsonSchema } from "ai";
import OpenAI from "openai";

const [model, apiKey, baseURL] = ["gpt-5", "none", "http://127.0.0.1:9/v1"];
const run = async () => "";
setTracingDisabled(true);
globalThis.AI_SDK_LOG_WARNINGS = false;
process.env.LANGSMITH_TRACING = process.env.LANGCHAIN_TRACING_V2 = "false";
// Agents logs a line for each tool that it cannot make strict.
console.warn = () => {};

const SENDERS = {
  async pi(tools, strict, fetch) {
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const target = { id: model, api: "openai-responses", provider: "openai", baseUrl: baseURL, input: ["text"], cost };
    const context = normalizeContext({
      messages: [{ role: "user", content: "Hello", timestamp: 0 }],
      tools: tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        parameters: inputSchema,
        constrainedSampling: strict && { type: "json_schema", strict: "prefer" },
      })),
    });
    const options = { apiKey, fetch, maxRetries: 0 };
    const reply = await stream({ ...target, compat: { supportsStrictMode: true } }, context, options).result();
    throw new Error(reply.errorMessage);
  },
  "OpenAI Agents"(tools, strict, fetch) {
    const agent = new Agent({
      name: "bench",
      model: new OpenAIResponsesModel(new OpenAI({ apiKey, baseURL, fetch, maxRetries: 0 }), model),
      tools: tools.map((each) => mcpToFunctionTool(each, { name: "bench" }, strict)),
    });
    return new Runner({ tracingDisabled: true }).run(agent, "Hello");
  },
  "AI SDK"(tools, strict, fetch) {
    const entries = tools.map(({ name, description, inputSchema }) => [
      name,
      dynamicTool({ description, inputSchema: jsonSchema(inputSchema), strict, execute: run }),
    ]);
    const target = createOpenAI({ apiKey, baseURL, fetch }).responses(model);
    return generateText({ model: target, prompt: "Hello", tools: Object.fromEntries(entries), maxRetries: 0 });
  },
  LangChain(tools, strict, fetch) {
    const made = tools.map(({ name, description, inputSchema }) =>
      tool(run, { name, description, schema: inputSchema }),
    );
    const chat = new ChatOpenAI({
      model,
      apiKey,
      useResponsesApi: true,
      maxRetries: 0,
      configuration: { baseURL, fetch },
    });
    return chat.bindTools(made, { strict }).invoke("Hello");
  },
};

/** By peer: `(tools, strict)` gives the body, as soon as the peer hands it to fetch. */
export const peerBodies = Object.fromEntries(
  Object.entries(SENDERS).map(([name, send]) => [
    name,
    (tools, strict) =>
      new Promise((sent, failed) => {
        const fetch = async (_url, { body }) => {
          sent(body);
          return Response.json({ error: { message: "Only the request is wanted." } }, { status: 400 });
        };
        send(tools, strict, fetch).catch(failed);
      }),
  ]),
);
