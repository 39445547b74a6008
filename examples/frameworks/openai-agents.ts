// A coding agent on OpenAI Agents. With OPENAI_API_KEY set:
//   npx tsx path/to/openai-agents.ts "Mend the failing test."
import { Agent, run } from "@openai/agents";
import { buildSpecs, createRouter, toolsConfig } from "toolrack";
import { openAiAgentsTools } from "toolrack/openai-agents";

const model = "gpt-5-codex";
const router = createRouter(buildSpecs(toolsConfig({ model })).build(), { wire: "openai-responses", strict: true });
try {
  const agent = new Agent({ name: "Coder", model, tools: await openAiAgentsTools(router) });
  const { finalOutput } = await run(agent, process.argv[2] ?? "Mend the failing test.", {
    maxTurns: 50,
    toolNotFoundBehavior: "return_error_to_model",
  });
  console.log(finalOutput);
} finally {
  await router.close();
}
