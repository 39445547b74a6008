import { UNKNOWN_FAMILY } from "../config/families.ts";
import { FEATURES } from "../config/features.ts";
import { messageOf, TooManyToolsError } from "../core/errors.ts";
import { ok, type Result } from "../core/result.ts";
import type { WireId } from "../core/wire-id.ts";
import type { Registry } from "../registry.ts";
import { Conversation } from "../router/conversation.ts";
import { createRouter } from "../router/router.ts";
import { WireView } from "../router/wire-view.ts";
import type { SchemaNote } from "../schema/node.ts";
import type { ServedRouterOptions } from "../serve/service.ts";
import { inputSchemaOf, isCallable } from "../spec/tool-spec.ts";
import type { Tool } from "../tool.ts";
import { estimateTokens } from "../wire/tokens.ts";
import type { Entry, ToolSet } from "../wire/tool-set.ts";
import type { Catalogue, Choice, ToolDetail, ToolRow } from "./catalogue-api.ts";

const SUMMARY_LENGTH = 200;
const NOT_OFFERED = "The request does not declare this tool: a feature, the mode or its own rule holds it back.";

type Listed = Pick<Tool, "name" | "spec" | "capabilities">;

/** A registry's tools as one request would declare them. */
export class RequestView {
  readonly #registry: Registry;
  readonly #defaultWire: WireId;
  readonly #set: ToolSet;
  readonly #entries: ReadonlyMap<string, Entry>;
  readonly #notes = new Map<string, SchemaNote[]>();

  constructor(registry: Registry, choice: Pick<Choice, "wire" | "strict">, router: ServedRouterOptions) {
    this.#registry = registry;
    this.#defaultWire = (registry.config?.family ?? UNKNOWN_FAMILY).wire;
    const options = { wire: choice.wire ?? this.#defaultWire, strict: choice.strict };
    // The conversation only says which tools it would show. It runs nothing, so it has nothing to close.
    const view = new WireView(new Conversation(registry, router, () => createRouter(registry, router)), options);
    this.#set = view.toolSet();
    this.#entries = new Map(this.#set.entries.map((entry) => [entry.spec.name, entry]));
    for (const { tool, ...note } of view.notes()) {
      if (!this.#notes.get(tool)?.push(note)) this.#notes.set(tool, [note]);
    }
  }

  catalogue(failures: readonly string[]): Catalogue {
    const { config } = this.#registry;
    return {
      family: config ? { id: config.family.id, isKnown: config.family.id !== UNKNOWN_FAMILY.id } : null,
      features: config ? FEATURES.map((name) => ({ name, on: config.features[name] })) : [],
      wire: this.#set.id,
      defaultWire: this.#defaultWire,
      hasStrict: this.#set.wire.strict !== undefined,
      tooMany: this.#tooMany(),
      failures,
      tools: this.#listed().map((tool) => this.#row(tool)),
    };
  }

  detail(name: string): Result<ToolDetail> {
    const tool = this.#listed().find((each) => each.name === name);
    if (!tool) return this.#set.unknownTool(name);
    const { spec, capabilities } = tool;
    const entry = this.#entries.get(name);
    return ok({
      ...this.#row(tool),
      description: entry?.description ?? spec.description,
      kind: spec.kind,
      capabilities,
      original: isCallable(spec) ? indented(inputSchemaOf(spec)) : null,
      sent: entry
        ? {
            name: entry.name,
            strict: entry.strict,
            schema: entry.kind === "function" ? indented(entry.schema) : null,
            declaration: indented(this.#set.wire.declare([entry])),
          }
        : null,
      notes: entry ? (this.#notes.get(name) ?? []) : [],
    });
  }

  /** The registry's tools, after any that the router adds to the request. */
  #listed(): readonly Listed[] {
    const added = this.#set.entries.filter(({ spec }) => !this.#registry.find(spec.name));
    return [...added.map(({ spec }) => ({ name: spec.name, spec, capabilities: [] })), ...this.#registry.list()];
  }

  #row({ name, spec }: Listed): ToolRow {
    const entry = this.#entries.get(name);
    const notes = this.#notes.get(name) ?? [];
    return {
      name,
      summary: spec.description.slice(0, SUMMARY_LENGTH),
      tokens: entry ? estimateTokens(this.#set.wire.declare([entry])) : null,
      noteCount: entry ? notes.length : 0,
      setAside: entry ? null : (notes[0]?.message ?? NOT_OFFERED),
    };
  }

  #tooMany(): string | null {
    try {
      this.#set.declare();
      return null;
    } catch (error) {
      if (error instanceof TooManyToolsError) return error.message;
      throw error;
    }
  }
}

function indented(value: unknown): string {
  try {
    return JSON.stringify(value, undefined, 2);
  } catch (error) {
    // A schema built in memory can be circular, or too deep to write.
    return `It cannot be written as JSON: ${messageOf(error)}`;
  }
}
