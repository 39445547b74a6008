import { isObject } from "../core/json.ts";
import type { FunctionSpec, JsonSchema, ToolAnnotations } from "./tool-spec.ts";

/** One entry of an MCP `tools/list` result. */
export interface McpTool {
  readonly name: string;
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly inputSchema?: JsonSchema | undefined;
  readonly outputSchema?: JsonSchema | undefined;
  readonly annotations?: ToolAnnotations | undefined;
}

const NO_ARGUMENTS: JsonSchema = { type: "object" };

/** The spec of an MCP tool. The schema is read later, so that a bad one sets aside only its own tool. */
export function specOfMcpTool(tool: McpTool, name: string = tool.name): FunctionSpec {
  const { title, description, inputSchema, outputSchema, annotations } = tool;
  return {
    kind: "function",
    name,
    description: typeof description === "string" ? description : typeof title === "string" ? title : "",
    inputSchema: inputSchema ?? NO_ARGUMENTS,
    ...(isObject(outputSchema) && { outputSchema }),
    ...(typeof title === "string" && { title }),
    ...(isObject(annotations) && { annotations }),
  };
}
