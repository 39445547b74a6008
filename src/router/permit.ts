// What a conversation may do at all. No approval can lift these refusals.
import { messageOf } from "../core/errors.ts";
import { unknownName } from "../core/nearest.ts";
import { type Failure, fail, ok, type Result } from "../core/result.ts";
import type { Intent } from "../handlers/host.ts";
import type { Registry } from "../registry.ts";
import { type CallableSpec, isCallable } from "../spec/tool-spec.ts";
import type { Handler, Tool } from "../tool.ts";
import type { Conversation } from "./conversation.ts";

export type CallableTool = Tool & { readonly spec: CallableSpec; readonly run: Handler };

/** Why the conversation neither sees nor runs this tool, if that is so. */
export function hiddenBecause(tool: Tool, { scopes, options }: Conversation): string | undefined {
  const missing = scopes && tool.scopes?.find((scope) => !scopes.has(scope));
  if (missing !== undefined) return `it needs the scope "${missing}"`;
  try {
    return !tool.visible || tool.visible(options.context as never) ? undefined : "it is not available in this context";
  } catch (error) {
    return `its visibility check failed (${messageOf(error)})`;
  }
}

export const shownTools = (registry: Registry, conversation: Conversation): readonly Tool[] =>
  registry.list().filter((tool) => hiddenBecause(tool, conversation) === undefined);

/** The tool that a call names, if this conversation may call it. */
export function permittedTool(name: string, registry: Registry, conversation: Conversation): Result<CallableTool> {
  const tool = registry.find(name);
  if (!tool) {
    const names = shownTools(registry, conversation).map((each) => each.name);
    return fail("unknown-tool", unknownName("tool", String(name), names));
  }
  if (!isCallable(tool.spec))
    return fail("unknown-tool", `"${name}" is run by the model's provider and cannot be called here.`);
  const hidden = hiddenBecause(tool, conversation);
  if (hidden !== undefined) return fail("denied", `"${name}" cannot be called: ${hidden}. Use another tool.`);
  return refusal(tool, NO_INTENT, conversation) ?? ok(tool as CallableTool);
}

export const NO_INTENT: Intent = {};

/** Checks what a call needs against the sandbox. */
export function refusal(tool: Tool, intent: Intent, { workspace }: Conversation): Failure | undefined {
  if (workspace.sandbox.mode !== "read-only") return undefined;
  const needs = [...tool.capabilities, ...(intent.capabilities ?? [])];
  const changes = needs.includes("edit") || intent.paths?.length || (needs.includes("mcp") && !needs.includes("read"));
  if (!changes) return undefined;
  return fail(
    "denied",
    `This "${tool.name}" call can change things, and the sandbox is read-only. Describe the change instead.`,
  );
}
