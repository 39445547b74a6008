// The tools and prompts that the conformance suite calls by name, written on toolrack's public API alone.
import { setTimeout as sleep } from "node:timers/promises";
import { defineTool, RegistryBuilder, toolError, toolResult } from "toolrack";
import { createPromptRegistry, definePrompt } from "toolrack/agent";
import { serve } from "toolrack/serve";

const IMAGE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
};
const AUDIO = {
  type: "audio",
  mimeType: "audio/wav",
  data: "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==",
};
const RESOURCE = { type: "resource", resource: { uri: "test://note", mimeType: "text/plain", text: "A note." } };

const ADDRESS = { $anchor: "addressDef", type: "object", properties: { city: { type: "string" } } };
const CONTACT = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: ADDRESS },
  properties: {
    address: { $ref: "#/$defs/address" },
    contactMethod: { type: "string", enum: ["phone", "email"] },
    phone: { type: "string" },
    email: { type: "string" },
  },
  allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
  if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
  // biome-ignore lint/suspicious/noThenProperty: It is JSON Schema's keyword.
  then: { required: ["phone"] },
  else: { required: ["email"] },
  additionalProperties: false,
};

const tool = (name, run, more) =>
  defineTool({
    name,
    description: `The fixture ${name}.`,
    input: { type: "object" },
    capabilities: ["read"],
    run,
    ...more,
  });

const asking = (name) => tool(name, () => "state-ok", { needsApproval: true });

async function withProgress(_, ctx) {
  for (const progress of [0, 50, 100]) {
    ctx.progress({ progress, total: 100 });
    await sleep(50);
  }
  return "Done.";
}

async function askTwice(_, ctx) {
  for (const reason of ["Take the first step?", "Take the second step?"]) {
    const answer = await ctx.approve({ reason });
    if (!answer.ok) return toolError(answer.error.message, answer.error.kind);
  }
  return "Both steps are done.";
}

export async function startFixtureServer() {
  let changes = 0;
  const changeTools = () => {
    server.replace(builder.add(tool(`added_${++changes}`, () => "New.")).build());
    return "Changed.";
  };
  const builder = RegistryBuilder.empty().add(
    tool("test_simple_text", () => "Some text."),
    tool("test_image_content", () => toolResult([IMAGE])),
    tool("test_audio_content", () => toolResult([AUDIO])),
    tool("test_embedded_resource", () => toolResult([RESOURCE])),
    tool("test_multiple_content_types", () => toolResult(["Some text.", IMAGE, RESOURCE])),
    tool("test_error_handling", () => toolError("This tool always fails.")),
    tool("test_tool_with_progress", withProgress),
    tool("test_logging_tool", withProgress),
    tool("test_trigger_tool_change", changeTools),
    tool("json_schema_2020_12_tool", (args) => args, { input: CONTACT }),
    tool("test_input_required_result_multi_round", askTwice),
    asking("test_input_required_result_elicitation"),
    asking("test_input_required_result_request_state"),
    asking("test_input_required_result_tampered_state"),
    asking("test_streaming_elicitation"),
  );
  const text = { type: "string" };
  const prompts = createPromptRegistry([
    definePrompt({ name: "test_simple_prompt", version: 1, description: "No variables.", template: "A prompt." }),
    definePrompt({
      name: "test_prompt_with_arguments",
      version: 1,
      description: "Two variables.",
      variables: { type: "object", properties: { arg1: text, arg2: text }, required: ["arg1", "arg2"] },
      template: "First {{arg1}}, then {{arg2}}.",
    }),
  ]);
  // The suite has no way to send a token.
  const server = await serve(builder.build(), { http: { port: 0 }, auth: false, prompts });
  return server;
}
