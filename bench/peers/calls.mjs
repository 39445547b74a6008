import { safeParseJSON } from "@ai-sdk/provider-utils";
import { validateToolArguments } from "@earendil-works/pi-ai";
import { tool as langChainTool } from "@langchain/core/tools";
import { tool as agentsTool, RunContext, setTracingDisabled } from "@openai/agents";
import { tool as aiTool } from "ai";
import { z } from "zod";

setTracingDisabled(true);
process.env.LANGSMITH_TRACING = process.env.LANGCHAIN_TRACING_V2 = "false";

/** By peer: a function that takes one call's JSON text to the handler's result. */
export function peerCalls({ name, description, input, run }) {
  const schema = z.fromJSONSchema(input);
  const pi = { name, description, parameters: input };
  const agents = agentsTool({ name, description, parameters: schema, execute: run });
  const context = new RunContext();
  const ai = aiTool({ description, inputSchema: schema, execute: run });
  const langChain = langChainTool(run, { name, description, schema: input });
  return {
    "pi: its validator, without its loop": (text) =>
      run(validateToolArguments(pi, { name, arguments: JSON.parse(text) })),
    "OpenAI Agents: a zod tool's invoke, without its runner": (text) => agents.invoke(context, text),
    "AI SDK: its parser and a zod tool, without its loop": async (text) => {
      const parsed = await safeParseJSON({ text, schema: ai.inputSchema });
      return parsed.success && ai.execute(parsed.value, { toolCallId: "1", messages: [] });
    },
    "LangChain: a tool's invoke": (text) => langChain.invoke(JSON.parse(text)),
  };
}
