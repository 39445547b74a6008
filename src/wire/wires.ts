import { oneOf } from "../core/nearest.ts";
import { WIRE_IDS, type WireId } from "../core/wire-id.ts";
import {
  type AnthropicAnswer,
  type AnthropicCalls,
  type AnthropicResponse,
  type AnthropicTool,
  anthropic,
} from "./anthropic.ts";
import { type BedrockAnswer, type BedrockCalls, type BedrockResponse, type BedrockTool, bedrock } from "./bedrock.ts";
import {
  type GeminiAnswer,
  type GeminiCalls,
  type GeminiResponse,
  type GeminiTool,
  gemini,
  geminiOpenApi,
} from "./gemini.ts";
import { type McpAnswer, type McpCall, type McpRequest, type McpWireTool, mcp } from "./mcp.ts";
import { type ChatAnswer, type ChatCalls, type ChatResponse, type ChatTool, openaiChat } from "./openai-chat.ts";
import {
  openaiResponses,
  type ResponsesAnswer,
  type ResponsesCall,
  type ResponsesResponse,
  type ResponsesTool,
} from "./openai-responses.ts";
import type { Wire } from "./wire.ts";

/** Each wire's types. They fit the official SDKs' without importing them. */
export interface WireTypes {
  "openai-responses": {
    tool: ResponsesTool;
    response: ResponsesResponse;
    call: ResponsesCall;
    answer: ResponsesAnswer;
  };
  "openai-chat": { tool: ChatTool; response: ChatResponse; call: ChatCalls; answer: ChatAnswer };
  anthropic: { tool: AnthropicTool; response: AnthropicResponse; call: AnthropicCalls; answer: AnthropicAnswer };
  gemini: { tool: GeminiTool; response: GeminiResponse; call: GeminiCalls; answer: GeminiAnswer };
  "gemini-openapi": WireTypes["gemini"];
  bedrock: { tool: BedrockTool; response: BedrockResponse; call: BedrockCalls; answer: BedrockAnswer };
  mcp: { tool: McpWireTool; response: McpRequest; call: McpCall; answer: McpAnswer };
}

const WIRES: { readonly [W in WireId]: Wire<WireTypes[W]["tool"], WireTypes[W]["call" | "answer"]> } = {
  "openai-responses": openaiResponses,
  "openai-chat": openaiChat,
  anthropic,
  gemini,
  "gemini-openapi": geminiOpenApi,
  bedrock,
  mcp,
};

/** @throws ConfigError for an unknown wire. */
export const wireOf = (id: unknown): Wire => WIRES[oneOf("wire", id, WIRE_IDS)];
