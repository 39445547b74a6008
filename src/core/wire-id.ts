export const WIRE_IDS = [
  "openai-responses",
  "openai-chat",
  "anthropic",
  "gemini",
  "gemini-openapi",
  "bedrock",
  "mcp",
] as const;

/** A provider's dialect. Later releases may add wires. */
export type WireId = (typeof WIRE_IDS)[number];
