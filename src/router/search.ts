// Which tools wait behind `tool_search`, and finding them.

import type { ToolOutput } from "../core/content.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { Result } from "../core/result.ts";
import { clipped } from "../core/words.ts";
import { type Rank, type Ranker, searchableOf } from "../handlers/search/ranker.ts";
import { callToolFor, toolSearch } from "../handlers/search/tools.ts";
import type { Registry } from "../registry.ts";
import { withDefs } from "../schema/node.ts";
import { declarationOf } from "../spec/declarations.ts";
import { compiledInput } from "../spec/schemas.ts";
import { isCallable } from "../spec/tool-spec.ts";
import { makeTool, type Tool } from "../tool.ts";
import type { RouterOptions } from "./options.ts";

export interface SearchOptions {
  /** Names of tools that are always sent, as those marked `pinned` are. A final `*` matches any ending. */
  readonly pinned?: readonly string[] | undefined;
  /** Search turns on by itself when the tools' estimated tokens pass this. */
  readonly tokenBudget?: number | undefined;
  /** In place of the keyword ranker. Pass the same function to every router, so that they share its index. */
  readonly ranker?: Ranker | undefined;
}

/** Enough to choose by, where the tool's whole declaration follows anyway. */
const BRIEF = 200;

const defaultRanker: Ranker = async (tools) =>
  (await import("../handlers/search/keyword-ranker.ts")).keywordRanker(tools);

const indexes = new WeakMap<Registry, WeakMap<Ranker, Promise<Rank>>>();

function indexOf(registry: Registry, ranker: Ranker): Promise<Rank> {
  const byRanker = indexes.get(registry) ?? new WeakMap<Ranker, Promise<Rank>>();
  indexes.set(registry, byRanker);
  let index = byRanker.get(ranker);
  if (!index) {
    const tools = registry.list().filter((tool) => !tool.pinned);
    index = (async () => ranker(tools.map(({ spec }) => searchableOf(spec))))();
    byRanker.set(ranker, index);
    // A ranker that calls a service may fail once and work the next time.
    index.catch(() => byRanker.delete(ranker));
  }
  return index;
}

/** Code mode's own `exec`, and not an author's tool of that name. */
export const isExec = (tool: Tool): boolean => tool.spec.kind === "freeform" && tool.capabilities.includes("code-mode");

/** One conversation's side of tool search. */
export class Search {
  /** The tools that searches gave, oldest first. */
  readonly found: Set<string>;
  /** How many of them the last request had room for. */
  room = Number.POSITIVE_INFINITY;
  /** Set once a request's size has turned search on. */
  forced: boolean;
  /** The client's tool list cannot grow, so results carry schemas and `call_tool` makes the calls. */
  listIsFixed: boolean;
  readonly #options: SearchOptions;
  readonly #isOff: boolean;
  #standIns: Map<string, Tool> | undefined;

  constructor({ search = {}, wire }: RouterOptions, found: readonly string[] = []) {
    this.#options = search || {};
    this.#isOff = search === false;
    this.found = new Set(found);
    this.forced = found.length > 0;
    this.listIsFixed = wire === undefined || wire === "mcp";
  }

  get tokenBudget(): number | undefined {
    return this.#options.tokenBudget;
  }

  /** `auto` means on only for a request that needs it. */
  policy(registry: Registry): "on" | "auto" | "off" {
    if (this.#isOff) return "off";
    const holder = registry.find(toolSearch.name);
    if (holder) return holder.spec.kind === "tool-search" ? "on" : "off";
    return registry.config?.toolSearch === "off" ? "off" : "auto";
  }

  /** The tools that search brings with it, which no registry need hold. */
  supplied(name: string, registry: Registry): Tool | undefined {
    const tool = [toolSearch, callToolFor(registry)].find((each) => each.name === name);
    const policy = tool && this.policy(registry);
    return policy === "on" || (policy === "auto" && (this.forced || this.tokenBudget !== undefined)) ? tool : undefined;
  }

  /** What is declared for a found tool that is now gone or hidden. It tells nothing of the tool, and never runs. */
  standIn(name: string): Tool {
    this.#standIns ??= new Map();
    const description = "This tool is not available now.";
    const tool =
      this.#standIns.get(name) ?? makeTool({ kind: "function", name, description, inputSchema: { type: "object" } });
    this.#standIns.set(name, tool);
    return tool;
  }

  /** False for a tool that is sent whatever happens. */
  mayWait({ name, pinned, spec }: Tool): boolean {
    if (pinned || (spec.kind !== "function" && spec.kind !== "freeform")) return false;
    const patterns = this.#options.pinned ?? [];
    return !patterns.some((each) => (each.endsWith("*") ? name.startsWith(each.slice(0, -1)) : each === name));
  }

  /** The best of the waiting tools among `shown`. They count as found from now on. */
  async run(query: string, limit: number, registry: Registry, shown: readonly Tool[]): Promise<JsonObject> {
    const waiting = new Set(shown.filter((tool) => this.mayWait(tool)));
    const rank = await indexOf(registry, this.#options.ranker ?? defaultRanker);
    const named = query.split(/[\s,]+/);
    const exact = named.every((name) => name === "" || registry.find(name)) ? named : [];
    const forScripts = registry.config?.features.code_mode === true && shown.some(isExec);
    const entries = new Map<string, JsonObject>();
    // The index is shared, so it is asked for enough to make up for the tools that this conversation may not see.
    for (const name of new Set([...exact, ...(await rank(query, limit + registry.list().length - waiting.size))])) {
      const tool = registry.find(name);
      const entry = tool && waiting.has(tool) && entries.size < limit ? this.#entryFor(tool, forScripts) : undefined;
      if (entry) entries.set(name, entry);
    }
    this.#keep([...entries.keys()]);
    return { tools: [...entries.values()] };
  }

  /** Tools keep their places, unless one of these would then be among the oldest, which make room. */
  #keep(names: readonly string[]): void {
    for (const name of names) this.found.add(name);
    const oldest = [...this.found].slice(0, Math.max(0, this.found.size - this.room));
    if (!oldest.some((name) => names.includes(name))) return;
    // The best goes last, so it stays even if there is no room for all.
    for (const name of names.toReversed()) {
      this.found.delete(name);
      this.found.add(name);
    }
  }

  /** Gives nothing for a tool that is set aside. */
  #entryFor({ name, spec }: Tool, forScripts: boolean): JsonObject | undefined {
    const input = isCallable(spec) ? compiledInput(spec) : undefined;
    if (!input?.ok) return undefined;
    const { description } = spec;
    if (forScripts) return { name, declaration: declarationOf(spec) };
    if (!this.listIsFixed) return { name, description: clipped(description, BRIEF) };
    const { root, defs } = input.value.normal;
    return { name, description, inputSchema: withDefs(root, defs) as JsonObject };
  }
}

/** The names in a result of `tool_search`. */
export function namesFound(result: Result<ToolOutput>): string[] {
  const found =
    result.ok && isObject(result.value.structuredContent) ? result.value.structuredContent.tools : undefined;
  return Array.isArray(found)
    ? found.flatMap((entry) => (isObject(entry) && typeof entry.name === "string" ? entry.name : []))
    : [];
}
