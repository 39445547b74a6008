// Each framework's own loop with each of its provider packages. A loop gives the model's last words.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, OpenAIProvider, Runner } from "@openai/agents";
import { generateText, stepCountIs } from "ai";
import { createAgent } from "langchain";
import { aiSdkTools } from "toolrack/ai-sdk";
import { anthropicErrorFlags, langChainTools } from "toolrack/langchain";
import { openAiAgentsTools } from "toolrack/openai-agents";

const apiKey = "scripted";
const CLAUDE = "claude-sonnet-4-5";
const GPT = "gpt-4.1";
const at = (url) => ({ apiKey, baseURL: `${url}/v1` });

const aiSdk = (modelAt) => async (router, url, abortSignal) => {
  const tools = await aiSdkTools(router);
  return (await generateText({ model: modelAt(url), tools, prompt: "Go.", stopWhen: stepCountIs(9), abortSignal }))
    .text;
};

const agents = (useResponses) => async (router, url, signal) => {
  const runner = new Runner({ modelProvider: new OpenAIProvider({ ...at(url), useResponses }), tracingDisabled: true });
  const agent = new Agent({ name: "Tester", model: GPT, tools: await openAiAgentsTools(router) });
  return (await runner.run(agent, "Go.", { signal, toolNotFoundBehavior: "return_error_to_model" })).finalOutput;
};

const langChain =
  (modelAt, middleware = []) =>
  async (router, url, signal) => {
    const agent = createAgent({ model: modelAt(url), tools: await langChainTools(router), middleware });
    return (await agent.invoke({ messages: [{ role: "user", content: "Go." }] }, { signal })).messages.at(-1).text;
  };

const chatOpenAi = (useResponsesApi) => (url) =>
  new ChatOpenAI({ model: GPT, apiKey, configuration: at(url), useResponsesApi });
const chatAnthropic = (url) => new ChatAnthropic({ model: CLAUDE, apiKey, anthropicApiUrl: url });

export const LOOPS = [
  ["AI SDK", "anthropic", aiSdk((url) => createAnthropic(at(url))(CLAUDE))],
  ["AI SDK", "openai-responses", aiSdk((url) => createOpenAI(at(url)).responses(GPT))],
  ["AI SDK", "openai-chat", aiSdk((url) => createOpenAI(at(url)).chat(GPT))],
  ["OpenAI Agents", "openai-responses", agents(true)],
  ["OpenAI Agents", "openai-chat", agents(false)],
  ["LangChain", "anthropic", langChain(chatAnthropic, [anthropicErrorFlags()])],
  ["LangChain", "openai-responses", langChain(chatOpenAi(true))],
  ["LangChain", "openai-chat", langChain(chatOpenAi(false))],
];
