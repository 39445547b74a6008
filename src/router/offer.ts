// Which of a conversation's tools go into a request, and which wait behind search or code mode.
import type { WireId } from "../core/wire-id.ts";
import { callToolFor, toolSearch } from "../handlers/search/tools.ts";
import type { Registry } from "../registry.ts";
import { withDefs } from "../schema/node.ts";
import { compiledInput } from "../spec/schemas.ts";
import { isCallable, type ToolSpec } from "../spec/tool-spec.ts";
import type { Tool } from "../tool.ts";
import { estimateTokens } from "../wire/tokens.ts";
import type { Wire } from "../wire/wire.ts";
import type { Conversation } from "./conversation.ts";
import { shownTools } from "./permit.ts";
import { isExec } from "./search.ts";

export interface Offer {
  readonly sent: readonly Tool[];
  /** Left to the provider's own deferred loading. `undefined` where that is not used. */
  readonly deferred?: readonly Tool[] | undefined;
  /** Those that wait. The model may know one in this wire's form although the request lacks it. */
  readonly waiting?: ReadonlySet<Tool> | undefined;
  /** In code mode: the tools that `exec`'s description declares. */
  readonly declared?: readonly Tool[] | undefined;
  /** Says what waits behind search, if anything does. */
  readonly note?: string | undefined;
}

export const isCodeTool = (tool: Tool): boolean => tool.capabilities.includes("code-mode");

const isSearch = (tool: Tool): boolean => tool.spec.kind === "tool-search";

const costs = new WeakMap<ToolSpec, number>();

function tokensOf({ spec }: Tool): number {
  let cost = costs.get(spec);
  if (cost === undefined) {
    const input = isCallable(spec) ? compiledInput(spec) : undefined;
    const schema = input?.ok ? withDefs(input.value.normal.root, input.value.normal.defs) : undefined;
    cost = estimateTokens({ name: spec.name, description: spec.description, schema });
    costs.set(spec, cost);
  }
  return cost;
}

/** Why these tools are too many to send, if they are. */
function excess(tools: readonly Tool[], maxTools: number, tokenBudget: number | undefined): string | undefined {
  if (tools.length > maxTools && tools.filter(({ spec }) => isCallable(spec)).length > maxTools) {
    return `this wire takes at most ${maxTools} tools`;
  }
  if (tokenBudget === undefined) return undefined;
  const tokens = tools.reduce((sum, tool) => sum + tokensOf(tool), 0);
  return tokens > tokenBudget
    ? `the tools cost about ${Math.round(tokens)} tokens and the budget is ${tokenBudget}`
    : undefined;
}

export function offerFor(conversation: Conversation, id: WireId, wire: Wire): Offer {
  const offer = currentOffer(conversation, id, wire);
  const { registry, search } = conversation;
  if (wire.defers !== "declared" || search.found.size === 0 || !hasDeferredLoading(registry, id)) return offer;
  // The history refers to each found tool, and the provider refuses a request that does not declare it.
  const { sent, deferred = [] } = offer;
  const names = new Set([...sent, ...deferred].map(({ name }) => name));
  const gone = [...search.found].filter((name) => !names.has(name));
  if (gone.length === 0 || offer.declared) return offer;
  // It also refuses a request in which every tool is deferred.
  const standIns = gone.map((name) => search.standIn(name));
  return sent.length > 0 ? { ...offer, deferred: [...deferred, ...standIns] } : { sent: standIns };
}

function currentOffer(conversation: Conversation, id: WireId, wire: Wire): Offer {
  const { registry, search } = conversation;
  const visible = shownTools(registry, conversation);
  const inCodeMode = registry.config?.features.code_mode === true && visible.some(isExec);
  // With `exec` removed, `wait` has nothing to wait for.
  const shown =
    registry.config?.features.code_mode && !inCodeMode ? visible.filter((tool) => !isCodeTool(tool)) : visible;
  const policy = search.policy(registry);
  const maxTools = inCodeMode ? Number.POSITIVE_INFINITY : (wire.maxTools ?? Number.POSITIVE_INFINITY);
  const why = policy === "auto" ? excess(shown, maxTools, search.tokenBudget) : undefined;
  const waiting = policy === "on" || why ? shown.filter((tool) => search.mayWait(tool)) : [];
  if (waiting.length === 0) {
    const tools = registry.find(toolSearch.name) ? shown.filter((tool) => !isSearch(tool)) : shown;
    return inCodeMode ? codeOffer(tools, conversation) : { sent: tools };
  }

  search.forced ||= why !== undefined;
  search.listIsFixed = wire.fixedList === true;
  const always = [...shown.filter((tool) => !search.mayWait(tool)), ...(why ? [toolSearch] : [])];
  const note = `${waiting.length} tools wait behind tool_search${why ? `, which turned on because ${why}` : ""}.`;
  if (inCodeMode) return { ...codeOffer(always, conversation), note };
  if (wire.fixedList) return { sent: [...always, callToolFor(registry)], note };

  const waits = new Set(waiting);
  const found = [...search.found].flatMap((name) => registry.find(name) ?? []).filter((tool) => waits.has(tool));
  if (wire.defers && hasDeferredLoading(registry, id)) {
    return { sent: always, deferred: wire.defers === "declared" ? waiting : found, waiting: waits, note };
  }
  // Found tools go last, so that the request's start stays cached. At the wire's limit the oldest make room.
  const over = Math.max(0, always.length + found.length - maxTools);
  search.room = maxTools - always.length;
  return { sent: [...always, ...found.slice(over)], waiting: waits, note };
}

const hasDeferredLoading = ({ config }: Registry, id: WireId): boolean =>
  config?.family.deferredLoading === true && config.family.wire === id;

/** Scripts reach every tool. Beside them the model gets the pinned tools, unless its family knows only code mode. */
function codeOffer(tools: readonly Tool[], { registry, search }: Conversation): Offer {
  const isOnlyDirect = (tool: Tool): boolean => isCodeTool(tool) || isSearch(tool) || !isCallable(tool.spec);
  const codeOnly = registry.config?.family.features.code_mode === true;
  return {
    sent: tools.filter((tool) => isOnlyDirect(tool) || (!codeOnly && !search.mayWait(tool))),
    declared: tools.filter((tool) => !isOnlyDirect(tool)),
  };
}
