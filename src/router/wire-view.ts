// A conversation as one wire sees it: which tools it declares, and how calls and results are read and written.
import { randomUUID } from "node:crypto";
import type { ToolOutput } from "../core/content.ts";
import { isObject } from "../core/json.ts";
import { fail, type Result } from "../core/result.ts";
import type { Registry } from "../registry.ts";
import { parseExact } from "../schema/json-text.ts";
import type { ToolCall, ToolSpec } from "../spec/tool-spec.ts";
import { isReadOnly, type Tool } from "../tool.ts";
import { shortHash } from "../wire/names.ts";
import { forModel } from "../wire/results.ts";
import { type Note, ToolSet, type WireOptions } from "../wire/tool-set.ts";
import type { Answer, WireCall } from "../wire/wire.ts";
import { wireOf } from "../wire/wires.ts";
import { capped, saveBytes } from "./cap.ts";
import type { Conversation } from "./conversation.ts";
import { shownTools } from "./permit.ts";
import type { Sent } from "./pipeline.ts";

/** A call of a response, under its registry name. */
export interface Incoming extends Sent {
  readonly id: string;
  readonly name: string;
  readonly wireCall: WireCall;
}

const TRUNCATED = fail(
  "invalid-arguments",
  "The response was cut off while this call was being written, so it did not run. Call again, with less in one call.",
);

/** How many selections of one registry's tools keep their planned request. */
const MAX_CACHED_SETS = 32;
const sets = new WeakMap<
  Registry,
  { readonly key: string; readonly tools: readonly Tool[]; readonly set: ToolSet }[]
>();

export class WireView {
  readonly #conversation: Conversation;
  readonly #options: WireOptions;
  readonly #key: string;

  constructor(conversation: Conversation, { wire, strict, maxDescriptionLength }: WireOptions) {
    wireOf(wire);
    this.#conversation = conversation;
    this.#options = { wire, strict, maxDescriptionLength };
    this.#key = `${wire} ${strict === true} ${maxDescriptionLength}`;
  }

  /** The request for the tools that the conversation shows now. Routers on one registry share it. */
  toolSet(): ToolSet {
    const { registry } = this.#conversation;
    const tools = shownTools(registry, this.#conversation);
    const cached = sets.get(registry) ?? [];
    const isSame = (other: readonly Tool[]): boolean =>
      other.length === tools.length && other.every((tool, i) => tool === tools[i]);
    const found = cached.find((each) => each.key === this.#key && isSame(each.tools));
    if (found) return found.set;
    const names = registry.list().map((tool) => tool.name);
    const readOnly = new Set<ToolSpec>(tools.filter(isReadOnly).map((tool) => tool.spec));
    const set = new ToolSet(
      tools.map((tool) => tool.spec),
      this.#options,
      { names, readOnly },
    );
    sets.set(registry, [{ key: this.#key, tools, set }, ...cached.slice(0, MAX_CACHED_SETS - 1)]);
    return set;
  }

  notes(): Note[] {
    const set = this.toolSet();
    return [
      ...set.notes(),
      ...set.skipped.map(({ tool, error }): Note => ({ tool, path: "#", kind: "skipped", message: error.message })),
    ];
  }

  read(response: unknown): Incoming[] {
    const set = this.toolSet();
    return set.wire.readCalls(response).map((read, index) => {
      // A made-up id depends only on the call, so that a decision from `review` still finds it in another process.
      const wireCall = read.id === "" ? { ...read, id: `call_${index}_${shortHash(safeJson(read), 12)}` } : read;
      const entry = set.entryOf(wireCall);
      const name = entry?.spec.name ?? set.originalName(wireCall.name);
      const unknown = entry || this.#conversation.registry.find(name) ? undefined : set.unknownTool(wireCall.name);
      const fault = wireCall.fault === undefined ? undefined : fail("invalid-arguments", wireCall.fault);
      const failure = wireCall.truncated ? TRUNCATED : (unknown ?? fault);
      const codec = wireCall.kind === "function" ? entry?.codec : undefined;
      return { id: wireCall.id, name, arguments: wireCall.arguments, codec, failure, wireCall };
    });
  }

  /** One answer for each call, in the wire's own form and within the cap. */
  answers(answers: readonly Answer[]): unknown[] {
    if (answers.length === 0) return [];
    const wire = wireOf(this.#options.wire);
    const { workspace } = this.#conversation;
    const shown = (result: Result<ToolOutput>): Result<ToolOutput> =>
      wire.structuredResults ? result : forModel(result, (bytes, type) => saveBytes(bytes, type, workspace));
    return wire.writeAnswers(answers.map(({ call, result }) => ({ call, result: capped(shown(result), workspace) })));
  }

  /** Calls and their results as this wire's history. */
  history(turn: readonly { readonly call: ToolCall; readonly result: Result<ToolOutput> }[]): unknown[] {
    const set = this.toolSet();
    const { legalId, maxCalls = turn.length } = set.wire;
    const ids = new Set<string>();
    const answers = turn.map(({ call, result }, index): Answer => {
      const id =
        legalId.test(call.id) && !ids.has(call.id)
          ? call.id
          : `call_${shortHash(`${call.id} ${ids.has(call.id) ? index : ""}`, 24)}`;
      ids.add(call.id);
      // A call that failed, or whose tool is gone, is still history. It is written as it was made, as an object.
      const lowered = set.lower(call.name, call.arguments);
      const said = lowered.ok
        ? lowered.value
        : { name: set.wireName(call.name), kind: "function" as const, arguments: asObject(call.arguments) };
      const wireCall = { ...said, id, signature: call.signature };
      return { call: set.wire.replayable?.(wireCall) ?? wireCall, result };
    });
    const items: unknown[] = [];
    for (let start = 0; start < answers.length; start += maxCalls) {
      const batch = answers.slice(start, start + maxCalls);
      items.push(...set.wire.writeCalls(batch.map(({ call }) => call)), ...this.answers(batch));
    }
    return items;
  }
}

function safeJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return randomUUID();
  }
}

/** Broken JSON in the history would fail every later request. */
function asObject(args: unknown): Record<string, unknown> {
  if (isObject(args)) return args;
  if (args === undefined || args === null || args === "") return {};
  const parsed = typeof args === "string" ? parseExact(args) : undefined;
  return parsed?.ok && isObject(parsed.value) ? parsed.value : { invalid_arguments: args };
}
