import { messageOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { fail, ok, type Result } from "../core/result.ts";
import { readUserJson } from "../files/user-json.ts";
import type { McpTool } from "../spec/mcp-tool.ts";

export interface SavedTools {
  readonly tools: readonly McpTool[];
  /** What the user should know: entries that were set aside, and pages that are missing. */
  readonly warnings: readonly string[];
}

/** Where the providers' own formats keep a schema. Read as MCP, such a tool would silently lose its arguments. */
const FOREIGN_KEYS = ["parameters", "input_schema", "parametersJsonSchema", "function", "toolSpec"];

/** Reads a saved `tools/list`: a bare array, `{ tools }`, or the whole JSON-RPC reply. */
export async function readSavedTools(path: string): Promise<Result<SavedTools>> {
  const json = await readUserJson(path);
  if (!json.ok) return json;
  const root = json.value;
  if (isObject(root) && isObject(root.error) && root.result === undefined) {
    return fail("failed", `${path} holds the server's error, not its tools: ${messageOf(root.error)}`);
  }
  const page = isObject(root) && isObject(root.result) ? root.result : root;
  const entries: unknown = isObject(page) ? page.tools : page;
  if (!Array.isArray(entries)) {
    const isConfig = isObject(root) && ("mcpServers" in root || "servers" in root);
    const advice = isConfig ? "Pass it as --mcp-config." : 'Expected [...], {"tools": [...]} or a JSON-RPC reply.';
    return fail("failed", `${path} holds no list of tools. ${advice}`);
  }

  const faults = entries.map(faultOf);
  const warnings = faults.flatMap((fault, at) => (fault ? [`${path}: entry ${at + 1} is set aside: ${fault}`] : []));
  if (entries.length > 0 && warnings.length === entries.length) {
    return fail("failed", `${path} holds no MCP tool. In its first entry, ${faults[0]}`);
  }
  if (isObject(page) && page.nextCursor) warnings.push(`${path} is one page of a longer list (it has a nextCursor).`);
  return ok({ tools: entries.filter((_, at) => !faults[at]), warnings });
}

function faultOf(entry: unknown): string | undefined {
  if (!isObject(entry)) return "a tool must be an object.";
  const foreign = entry.inputSchema === undefined && FOREIGN_KEYS.find((key) => key in entry);
  if (foreign) return `"${foreign}" is a provider's key; an MCP tool has "name" and "inputSchema".`;
  const respelt = entry.inputSchema === undefined && Object.keys(entry).find((key) => /^input[-_]?schema$/i.test(key));
  if (respelt) return `"${respelt}" must be written "inputSchema".`;
  return typeof entry.name === "string" && entry.name !== "" ? undefined : 'a tool needs a "name".';
}
