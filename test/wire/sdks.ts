// Each official SDK, driven as a harness would. `stream` turns a whole response into the provider's events,
// `ask` sends one request and gives the response with the model's turn, and `sent` reads a request's body.
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { awsEvents, serverEvents } from "./loopback.ts";

const model = "scripted";
const apiKey = "dummy";

/** A value's JSON in small pieces. In a response that was cut, the last call's lacks its closing brace. */
const fragments = (text, isCut) => (isCut ? text.slice(0, -1) : text).match(/.{1,7}/gs) ?? [];

const responses = {
  question: { role: "user", content: "Go." },
  stream: (response) =>
    serverEvents([
      { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
      ...response.output.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } },
        ...fragments(item.arguments).map((delta) => ({
          type: "response.function_call_arguments.delta",
          output_index,
          item_id: item.id,
          delta,
        })),
        { type: "response.output_item.done", output_index, item },
      ]),
      { type: `response.${response.status}`, response },
    ]),
  async ask(baseURL, input, tools, streamed) {
    const api = new OpenAI({ baseURL, apiKey, maxRetries: 0 }).responses;
    const response = await (streamed
      ? api.stream({ model, input, tools }).finalResponse()
      : api.create({ model, input, tools }));
    return { response, turn: toResponseInputItems(response.output) };
  },
  sent: ({ tools, input }) => ({ tools, history: input }),
};

const chat = {
  question: { role: "user", content: "Go." },
  stream({ choices: [{ message, finish_reason }] }) {
    const chunk = (delta, reason = null) => ({ id: "chat_1", choices: [{ index: 0, delta, finish_reason: reason }] });
    const calls = message.tool_calls;
    return serverEvents([
      chunk({ role: "assistant" }),
      ...calls.flatMap(({ id, type, function: { name, arguments: text } }, index) => [
        chunk({ tool_calls: [{ index, id, type, function: { name, arguments: "" } }] }),
        ...fragments(text).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, finish_reason),
    ]);
  },
  async ask(baseURL, messages, tools, streamed) {
    const api = new OpenAI({ baseURL, apiKey, maxRetries: 0 }).chat.completions;
    const response = await (streamed
      ? api.stream({ model, messages, tools }).finalChatCompletion()
      : api.create({ model, messages, tools }));
    return { response, turn: [response.choices[0].message] };
  },
  sent: ({ tools, messages }) => ({ tools, history: messages }),
};

const anthropic = {
  question: { role: "user", content: "Go." },
  stream: ({ content, stop_reason, ...message }) =>
    serverEvents([
      { type: "message_start", message: { ...message, content: [], stop_reason: null, usage: {} } },
      ...content.flatMap((block, index) => [
        { type: "content_block_start", index, content_block: { ...block, input: {} } },
        // A call with no arguments brings no text at all.
        ...fragments(
          JSON.stringify(block.input).replace(/^\{\}$/, ""),
          stop_reason === "max_tokens" && index === content.length - 1,
        ).map((partial_json) => ({
          type: "content_block_delta",
          index,
          delta: { type: "input_json_delta", partial_json },
        })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ]),
  async ask(baseURL, messages, tools, streamed) {
    const api = new Anthropic({ baseURL, apiKey, maxRetries: 0 }).messages;
    const request = { model, max_tokens: 100, messages, tools };
    const response = await (streamed ? api.stream(request).finalMessage() : api.create(request));
    return { response, turn: [{ role: "assistant", content: response.content }] };
  },
  sent: chat.sent,
};

const gemini = {
  question: { role: "user", parts: [{ text: "Go." }] },
  stream: ({ candidates: [{ content, finishReason }] }) =>
    serverEvents([
      ...content.parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })),
      { candidates: [{ finishReason }] },
    ]),
  async ask(baseUrl, contents, tools, streamed) {
    const api = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } }).models;
    const request = { model, contents, config: { tools } };
    if (!streamed) {
      const response = await api.generateContent(request);
      return { response, turn: [response.candidates[0].content] };
    }
    const content = { role: "model", parts: [] };
    let last: object | undefined;
    for await (const { candidates } of await api.generateContentStream(request)) {
      content.parts.push(...(candidates[0].content?.parts ?? []));
      last = candidates[0];
    }
    return { response: { candidates: [{ ...last, content }] }, turn: [content] };
  },
  sent: ({ tools, contents }) => ({ tools, history: contents }),
};

const bedrock = {
  http2: true,
  question: { role: "user", content: [{ text: "Go." }] },
  stream: ({
    output: {
      message: { content },
    },
    stopReason,
  }) =>
    awsEvents([
      ["messageStart", { role: "assistant" }],
      ...content.flatMap(({ toolUse: { input, ...toolUse } }, contentBlockIndex) => [
        ["contentBlockStart", { contentBlockIndex, start: { toolUse } }],
        ...fragments(
          JSON.stringify(input),
          stopReason === "max_tokens" && contentBlockIndex === content.length - 1,
        ).map((piece) => ["contentBlockDelta", { contentBlockIndex, delta: { toolUse: { input: piece } } }]),
        ["contentBlockStop", { contentBlockIndex }],
      ]),
      ["messageStop", { stopReason }],
    ]),
  async ask(endpoint, messages, tools, streamed) {
    const client = new BedrockRuntimeClient({
      endpoint,
      region: "us-east-1",
      credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
      authSchemePreference: ["sigv4"],
      defaultsMode: "standard",
      maxAttempts: 1,
    });
    const request = { modelId: model, messages, toolConfig: { tools } };
    if (!streamed) {
      const response = await client.send(new ConverseCommand(request));
      return { response, turn: [response.output.message] };
    }
    // This SDK has no accumulator. The input stays text, so the turn is left to `encode`.
    const content = [];
    let stopReason: string | undefined;
    for await (const { contentBlockStart: start, contentBlockDelta: more, messageStop } of (
      await client.send(new ConverseStreamCommand(request))
    ).stream) {
      if (start) content[start.contentBlockIndex] = { toolUse: { ...start.start.toolUse, input: "" } };
      if (more) content[more.contentBlockIndex].toolUse.input += more.delta.toolUse.input;
      stopReason ??= messageStop?.stopReason;
    }
    return { response: { output: { message: { content } }, stopReason } };
  },
  sent: ({ toolConfig, messages }) => ({ tools: toolConfig.tools, history: messages }),
};

export const SDKS = {
  "openai-responses": responses,
  "openai-chat": chat,
  anthropic,
  gemini,
  "gemini-openapi": gemini,
  bedrock,
};
