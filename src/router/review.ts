import { ok } from "../core/result.ts";
import { plannerOf } from "../handlers/host.ts";
import { assess, declaredIntent, requestFor } from "./approval.ts";
import type { Conversation } from "./conversation.ts";
import { permittedTool } from "./permit.ts";
import { argumentsFor, type Sent } from "./pipeline.ts";
import type { ApprovalRequest } from "./types.ts";

/** The approval that a call would ask for before it runs. A call that would fail anyway asks for none. */
export async function pendingApproval(
  conversation: Conversation,
  sent: Sent & { readonly id: string; readonly name: string },
): Promise<ApprovalRequest | undefined> {
  const permitted = sent.failure ?? permittedTool(sent.name, conversation.registry, conversation);
  if (!permitted.ok) return undefined;
  const tool = permitted.value;
  const args = argumentsFor(tool, sent);
  if (!args.ok) return undefined;
  const { workspace, options } = conversation;
  try {
    const refined = (await tool.refine?.(args.value.value)) ?? ok(args.value.value);
    if (!refined.ok) return undefined;
    const action = await plannerOf(tool.run)?.(refined.value as never, workspace);
    if (action && !action.ok) return undefined;
    const intent = action?.value.intent ?? declaredIntent(tool, refined.value, workspace.cwd);
    const question = await assess(tool, refined.value, intent, options.context, conversation);
    if (!question.ok || !question.value) return undefined;
    return requestFor({ callId: sent.id, tool: tool.name }, args.value.value, question.value);
  } catch {
    // The same throw will be the call's answer when it runs.
    return undefined;
  }
}
