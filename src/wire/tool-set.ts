import { ConfigError, TooManyToolsError } from "../core/errors.ts";
import { unknownName } from "../core/nearest.ts";
import { type Failure, fail, ok, type Result, type ToolError } from "../core/result.ts";
import type { WireId } from "../core/wire-id.ts";
import { readArguments } from "../schema/arguments.ts";
import { type Codec, CodecFault } from "../schema/codec.ts";
import type { CompiledSchema } from "../schema/compiled-schema.ts";
import type { Lowered } from "../schema/dialect.ts";
import { lowerSchema } from "../schema/lower.ts";
import { type NoteKind, SchemaFault, type SchemaNote } from "../schema/node.ts";
import { showIssues } from "../schema/path.ts";
import { compiledInput } from "../spec/schemas.ts";
import { isCallable, type ToolSpec } from "../spec/tool-spec.ts";
import { wireNames } from "./names.ts";
import type { Declaration, ObjectSchema, StrictBudget, Wire, WireCall } from "./wire.ts";
import { wireOf } from "./wires.ts";

export interface WireOptions<W extends WireId = WireId> {
  readonly wire: W;
  /** Asks for the provider's strict mode, for each tool that fits its budgets. Ignored by wires that have none. */
  readonly strict?: boolean | undefined;
  /** Cuts each tool's description to this many characters, for endpoints that refuse long ones. Default: no cut. */
  readonly maxDescriptionLength?: number | undefined;
}

/** One change that lowering made. */
export interface Note extends SchemaNote {
  readonly tool: string;
}

export interface SkippedTool {
  readonly tool: string;
  readonly error: ToolError;
}

/** A declared tool, with what it takes to read and write its calls. */
export interface Entry extends Declaration {
  readonly codec?: Codec | undefined;
  readonly input?: CompiledSchema;
  readonly notes: readonly SchemaNote[];
}

/** What a registry knows beside the specs. */
interface Surroundings {
  /** The names of every tool that may ever be shown beside these, so that no wire name shifts when one is. */
  readonly names?: readonly string[];
  readonly readOnly?: ReadonlySet<ToolSpec>;
}

const NO_ARGUMENTS: ObjectSchema = { type: "object" };

/** The tools of one request on one wire: their names, their schemas, and which of them go strict. */
export class ToolSet {
  readonly id: WireId;
  readonly wire: Wire;
  readonly entries: Entry[] = [];
  readonly skipped: SkippedTool[] = [];
  readonly #omitted: Note[] = [];
  readonly #options: WireOptions;
  readonly #renamed: ReadonlyMap<string, string>;
  readonly #byName = new Map<string, Entry>();
  readonly #byWireName = new Map<string, Entry>();
  readonly #readOnly: ReadonlySet<ToolSpec> | undefined;
  readonly #budget: StrictBudget | undefined;

  constructor(specs: readonly ToolSpec[], options: WireOptions, { names, readOnly }: Surroundings = {}) {
    this.#readOnly = readOnly;
    this.wire = wireOf(options?.wire);
    this.id = options.wire;
    this.#options = options;
    if (options.maxDescriptionLength !== undefined && !(options.maxDescriptionLength >= 1)) {
      throw new ConfigError("maxDescriptionLength must be at least 1.");
    }
    this.#renamed = wireNames(names ?? specs.map((spec) => spec.name), this.wire.names);
    this.#budget = options.strict ? this.wire.strict?.budget() : undefined;
    for (const spec of specs) {
      const entry = this.#byName.has(spec.name)
        ? fail("failed", "An earlier tool has the same name.")
        : this.#entryFor(spec);
      if (!entry) continue;
      if (!entry.ok) this.skipped.push({ tool: spec.name, error: entry.error });
      else {
        this.entries.push(entry.value);
        this.#byName.set(spec.name, entry.value);
        this.#byWireName.set(entry.value.name, entry.value);
      }
    }
  }

  /**
   * The request's `tools` value. The list and its declarations are the caller's to change; the schemas are shared.
   * @throws TooManyToolsError
   */
  declare(): unknown[] {
    const { maxTools = Number.POSITIVE_INFINITY } = this.wire;
    const count =
      this.entries.length > maxTools ? this.entries.filter((entry) => entry.kind !== "web-search").length : 0;
    if (count <= maxTools) return this.wire.declare(this.entries);
    throw new TooManyToolsError(
      `The ${this.id} wire takes at most ${maxTools} tools in a request, and there are ${count}. Offer fewer.`,
    );
  }

  notes(): Note[] {
    return [
      ...this.entries.flatMap(({ spec, notes }) => notes.map((note) => ({ tool: spec.name, ...note }))),
      ...this.#omitted,
    ];
  }

  wireName(name: string): string {
    return (
      this.#renamed.get(name) ??
      (this.wire.names.legal.test(name) ? name : (wireNames([name], this.wire.names).get(name) as string))
    );
  }

  /** The declared tool that a call means. A provider's own kinds carry no name. */
  entryOf({ name, kind }: Pick<WireCall, "name" | "kind">): Entry | undefined {
    if (kind !== "function" && kind !== "freeform") return this.entries.find((entry) => entry.kind === kind);
    return this.#byWireName.get(name) ?? this.#byName.get(name);
  }

  /** The registry's name for a wire name, also of a tool that is not declared. */
  originalName(wireName: string): string {
    for (const [name, renamed] of this.#renamed) if (renamed === wireName) return name;
    return wireName;
  }

  unknownTool(name: string): Failure {
    const skipped = this.skipped.find(({ tool }) => tool === this.originalName(name));
    return skipped
      ? { ok: false, error: skipped.error }
      : fail("unknown-tool", unknownName("tool", name, this.#byWireName.keys()));
  }

  /** A call under the original name and schema, as the model would have made it on this wire. */
  lower(
    name: string,
    args: unknown,
  ): Result<Pick<WireCall, "name" | "kind"> & { readonly arguments: Record<string, unknown> }> {
    const entry = this.#byName.get(name);
    if (!entry?.input) return this.unknownTool(name);
    const read = readArguments(args, entry.input);
    if (!read.ok) return read;
    const { value, repairs } = read.value;
    if (repairs.some(({ path }) => path.length > 0)) {
      return fail(
        "invalid-arguments",
        `The arguments are not valid as they are:\n${showIssues(repairs.map(({ path }) => ({ path, message: "has the wrong type" })))}`,
      );
    }
    try {
      const wire = (entry.codec?.lower(value) ?? value) as Record<string, unknown>;
      return ok({ name: entry.name, kind: entry.kind as WireCall["kind"], arguments: wire });
    } catch (error) {
      if (error instanceof SchemaFault)
        return fail(error.kind, `The call cannot be written, because ${error.message}.`);
      if (!(error instanceof CodecFault)) throw error;
      return fail("invalid-arguments", `The ${this.id} wire cannot say these arguments:\n${showIssues([error])}`);
    }
  }

  #entryFor(spec: ToolSpec): Result<Entry> | undefined {
    const notes: SchemaNote[] = [];
    const note = (kind: NoteKind, message: string): number => notes.push({ path: "#", kind, message });
    const name = this.#renamed.get(spec.name) ?? spec.name;
    const kind = spec.kind === "function" || this.wire.kinds.includes(spec.kind) ? spec.kind : "function";
    if (name !== spec.name) note("renamed", `The name is not legal on this wire, and is sent as "${name}".`);
    let { description } = spec;
    if (!isCallable(spec)) {
      if (kind === spec.kind) return ok({ spec, name, description, kind, schema: NO_ARGUMENTS, strict: false, notes });
      this.#omitted.push({
        tool: spec.name,
        path: "#",
        kind: "omitted",
        message: `The ${this.id} wire has no web search of its own.`,
      });
      return undefined;
    }
    const input = compiledInput(spec);
    if (!input.ok) return input;
    if (kind !== spec.kind) note("rewritten", `This wire has no ${spec.kind} tools, so it is sent as a function.`);
    const { maxDescriptionLength = Number.POSITIVE_INFINITY } = this.#options;
    if (description.length > maxDescriptionLength) {
      description = `${description.slice(0, maxDescriptionLength - 1).replace(/\p{Surrogate}$/u, "")}…`;
      note("omitted", `The description is cut to ${maxDescriptionLength} characters, as asked.`);
    }
    const common = { spec, name, description, kind, input: input.value, readOnly: this.#readOnly?.has(spec) };
    if (kind !== "function") return ok({ ...common, schema: NO_ARGUMENTS, strict: false, notes });

    const strict = this.#strictly(input.value);
    if (typeof strict === "string") note("non-strict", `It is sent without strict mode, because ${strict}.`);
    const lowered = typeof strict === "object" ? ok(strict) : lowerSchema(input.value, this.wire.dialect);
    if (!lowered.ok) return lowered;
    const { schema, codec, notes: changes } = lowered.value;
    return ok({
      ...common,
      schema: schema as ObjectSchema,
      codec,
      strict: typeof strict === "object",
      notes: notes.length > 0 ? [...notes, ...changes] : changes,
    });
  }

  /** The strict form, or why there is none although it was asked for. */
  #strictly(input: CompiledSchema): Lowered | string | undefined {
    if (!this.#budget || !this.wire.strict) return undefined;
    const lowered = lowerSchema(input, this.wire.strict.dialect);
    return lowered.ok ? (this.#budget(lowered.value.schema) ?? lowered.value) : "its schema is too tangled to close";
  }
}
