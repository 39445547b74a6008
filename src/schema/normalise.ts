import { getOwn, isObject, type JsonValue, setOwn } from "../core/json.ts";
import { SCHEMA_LIMITS } from "../core/limits.ts";
import { checkExpansion } from "./expansion.ts";
import {
  ANY,
  freshRef,
  hasType,
  type JsonType,
  NEVER,
  type Node,
  type Normal,
  pointerStep,
  SchemaFault,
  type SchemaNote,
  type Traits,
} from "./node.ts";
import { regexOf } from "./pattern.ts";
import { References } from "./references.ts";
import { allowNull, settleBounds, settleDependencies, settleTuple, TYPE_NAMES } from "./spellings.ts";

type Raw = Record<string, unknown>;

/**
 * Rewrites a schema of any draft, or OpenAPI's dialect, as 2020-12. It leaves out what tells a model nothing:
 * `$schema`, titles, null defaults, safe-integer bounds, unknown keywords and unused definitions.
 * @throws SchemaFault if the schema is unreadable or past our limits.
 */
export function normalise(schema: unknown): Normal {
  if (schema === true) return normalise({});
  if (!isObject(schema)) throw new SchemaFault("failed", "it is not a JSON Schema object");
  const normal = new Reader(schema);
  if (normal.defs.size > 0) checkExpansion(normal);
  const { root, defs, uses, nullDefaults, traits, notes } = normal;
  return { root, defs, uses, nullDefaults, traits, notes };
}

/** What may stand beside `$ref` before draft 2019-09, where everything else is ignored. */
const ANNOTATIONS = new Set(["$ref", "description", "default", "examples", "example", "deprecated", "nullable"]);

class Reader implements Normal {
  readonly root: Node;
  readonly defs = new Map<string, Node>();
  readonly uses = new Map<string, number>();
  readonly nullDefaults = new Set<Node>();
  readonly notes: SchemaNote[] = [];
  readonly traits: Traits = {
    patterns: [],
    formats: false,
    unions: false,
    bareArrays: false,
    undeclared: false,
    inheritedNames: false,
    depth: 0,
  };
  readonly #document: Raw;
  readonly #references: References;
  readonly #refOf = new Map<unknown, string>();
  readonly #refHidesSiblings: boolean;
  /** The way to the node being read. It becomes a pointer only when there is something to say. */
  #trail: string[] = ["#"];
  #nodes = 0;
  #characters = 0;

  constructor(document: Raw) {
    this.#document = document;
    this.#references = new References(document);
    this.#refHidesSiblings = typeof document.$schema === "string" && document.$schema.includes("draft-0");
    this.root = this.#read(document, 1);
    const self = this.#refOf.get(document);
    if (self !== undefined) this.defs.set(self, this.root);
  }

  readonly child = (raw: unknown, depth: number, slot: string, key?: string): Node => {
    const { length } = this.#trail;
    this.#trail.push(slot);
    if (key !== undefined) this.#trail.push(key);
    const node = this.#read(raw, depth + 1);
    this.#trail.length = length;
    return node;
  };

  #read(raw: unknown, depth: number): Node {
    this.#spend(0);
    if (depth > this.traits.depth) this.traits.depth = depth;
    if (depth > SCHEMA_LIMITS.depth)
      throw new SchemaFault("limit", `it nests deeper than ${SCHEMA_LIMITS.depth} levels`);
    if (typeof raw === "boolean") return raw ? ANY : NEVER;
    // PHP writes an empty object as an empty list.
    if (!isObject(raw)) return Array.isArray(raw) && raw.length === 0 ? ANY : this.#unreadable("is not a schema");
    if (depth > 1 && typeof (raw.$id ?? raw.id) === "string") this.#references.scoped = true;

    const node: Node = {};
    const onlyAnnotations = this.#refHidesSiblings && typeof raw.$ref === "string";
    let respelled = false;
    for (const key in raw) {
      const value = raw[key];
      if (value === undefined || (onlyAnnotations && !ANNOTATIONS.has(key))) continue;
      if (value !== null) respelled = !this.#keyword(node, key, value, raw, depth) || respelled;
      else if (key === "const") node.const = null;
      else if (key === "default") this.nullDefaults.add(node);
    }
    if (node.minimum !== undefined || node.maximum !== undefined) settleBounds(node, raw);
    if (respelled) {
      settleTuple(node, raw, (each, slot, key) => this.child(each, depth, slot, key));
      settleDependencies(node, raw, (each, slot, key) => this.child(each, depth, slot, key));
    }
    // In a union of constants, the title is all that says what each one means.
    if ("const" in node && node.description === undefined && typeof raw.title === "string" && this.#inUnion()) {
      node.description = this.#text(raw.title);
    }
    if (node.items === undefined && hasType(node, "array")) this.traits.bareArrays = true;
    if (node.required) this.#noteNames(node.required, node.properties);
    if (raw.nullable !== true) return node;
    const nullable = allowNull(node);
    if (this.nullDefaults.has(node)) this.nullDefaults.add(nullable);
    return nullable;
  }

  /** Copies one keyword. Gives false for an older spelling, which is settled once the whole node is read. */
  #keyword(node: Node, key: string, value: NonNullable<unknown>, raw: Raw, depth: number): boolean {
    switch (key) {
      case "type":
        this.#type(node, value);
        break;
      case "description":
      case "contentEncoding":
      case "contentMediaType":
        if (typeof value === "string" && value !== "") node[key] = this.#text(value);
        break;
      case "properties":
      case "patternProperties":
      case "dependentSchemas":
        this.#map(node, key, value, depth);
        break;
      case "required":
        if (typeof value !== "boolean") this.#require(node, this.#names(key, value));
        break;
      case "items":
        if (Array.isArray(value) || value === false) return false;
        node.items = this.child(value, depth, key);
        break;
      case "dependencies":
        return false;
      case "additionalProperties":
      case "unevaluatedProperties":
      case "unevaluatedItems":
        node[key] = typeof value === "boolean" ? value : this.child(value, depth, key);
        break;
      case "contains":
      case "propertyNames":
      case "not":
        node[key] = this.child(value, depth, key);
        break;
      case "if":
      case "then":
      case "else":
        if (raw.if != null && (raw.then != null || raw.else != null)) node[key] = this.child(value, depth, key);
        break;
      case "anyOf":
      case "oneOf":
      case "allOf":
      case "prefixItems":
        if (!Array.isArray(value)) this.#unreadable(`has a ${key} that is not a list`);
        if (value.length > 0) node[key] = value.map((each, index) => this.child(each, depth, key, String(index)));
        if (key !== "prefixItems") this.traits.unions = true;
        break;
      case "$ref":
      case "$dynamicRef":
      case "$recursiveRef":
        if (typeof value !== "string") this.#unreadable(`has a ${key} that is not a string`);
        this.#reference(node, value, raw, depth);
        break;
      case "enum":
        if (!Array.isArray(value)) this.#unreadable("has an enum that is not a list");
        if (value.length > 0) node.enum = [...new Set(this.#literal(value, depth) as JsonValue[])];
        else node.not = ANY;
        break;
      case "const":
      case "default":
        node[key] = this.#literal(value, depth);
        break;
      case "example":
      case "examples":
        node.examples = this.#literal(
          key === "examples" && Array.isArray(value) ? value : [value],
          depth,
        ) as JsonValue[];
        break;
      case "minimum":
      case "maximum":
      case "exclusiveMinimum":
      case "exclusiveMaximum":
        if (typeof value !== "boolean") node[key] = this.#number(key, value);
        break;
      case "multipleOf":
      case "minLength":
      case "maxLength":
      case "minItems":
      case "maxItems":
      case "minContains":
      case "maxContains":
      case "minProperties":
      case "maxProperties":
        this.#count(node, key, this.#number(key, value));
        break;
      case "pattern":
        if (typeof value !== "string") this.#unreadable("has a pattern that is not a string");
        if (value !== "") node.pattern = this.#pattern(value);
        break;
      case "format":
        if (typeof value === "string" && value !== "") node.format = this.#text(value);
        this.traits.formats = true;
        break;
      case "uniqueItems":
      case "deprecated":
      case "readOnly":
        if (value === true) node[key] = true;
        break;
      case "dependentRequired":
        if (!isObject(value)) this.#unreadable("has a dependentRequired that is not an object");
        node[key] = Object.fromEntries(Object.entries(value).map(([name, list]) => [name, this.#names(key, list)]));
        this.traits.inheritedNames = true;
        break;
    }
    return true;
  }

  #type(node: Node, value: unknown): void {
    const named = (name: unknown): JsonType | "any" =>
      TYPE_NAMES.get(name as string) ??
      TYPE_NAMES.get(typeof name === "string" || name === null ? String(name).toLowerCase() : "?") ??
      this.#unreadable(`has the unknown type ${typeof name === "string" ? `"${name.slice(0, 80)}"` : typeof name}`);
    if (!Array.isArray(value)) {
      const type = named(value);
      if (type !== "any") node.type = type;
      return;
    }
    const types = [...new Set(value.map(named))];
    if (types.length > 0 && !types.includes("any")) node.type = (types.length === 1 ? types[0] : types) as JsonType[];
  }

  #map(node: Node, slot: "properties" | "patternProperties" | "dependentSchemas", value: unknown, depth: number): void {
    if (Array.isArray(value) && value.length === 0) return;
    if (!isObject(value)) this.#unreadable(`has ${slot} that are not an object`);
    const children: Record<string, Node> = {};
    node[slot] = children;
    for (const name of Object.keys(value)) {
      const raw = value[name];
      if (raw === undefined) continue;
      this.#spend(name.length);
      if (slot === "patternProperties") this.#pattern(name);
      if (name in ANY) this.traits.inheritedNames = true;
      setOwn(children, name, this.child(raw, depth, slot, name));
      // Draft 3 marked the property itself.
      if (slot === "properties" && (raw as Raw).required === true) this.#require(node, [name]);
    }
  }

  #require(node: Node, names: readonly string[]): void {
    if (names.length > 0) node.required = [...new Set(node.required ? [...node.required, ...names] : names)];
  }

  #names(key: string, value: unknown): string[] {
    if (!Array.isArray(value) || value.some((name) => typeof name !== "string")) {
      this.#unreadable(`has a ${key} that is not a list of names`);
    }
    return value.map((name) => this.#text(name));
  }

  #noteNames(required: readonly string[], properties: Node["properties"]): void {
    for (const name of required) {
      if (properties && getOwn(properties, name)) continue;
      this.traits.undeclared = true;
      if (name in ANY) this.traits.inheritedNames = true;
    }
  }

  #number(key: string, value: unknown): number {
    const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
    return Number.isFinite(number) ? (number as number) : this.#unreadable(`has a ${key} that is not a number`);
  }

  /** A lower limit of zero, or an upper one that nothing can reach, says nothing. */
  #count(
    node: Node,
    key: "multipleOf" | `${"min" | "max"}${"Length" | "Items" | "Contains" | "Properties"}`,
    n: number,
  ): void {
    if (key === "multipleOf" ? n <= 0 : n < 0 || !Number.isInteger(n)) this.#unreadable(`has ${key} ${n}`);
    if (key.startsWith("min") ? n > 0 || key === "minContains" : n < Number.MAX_SAFE_INTEGER) node[key] = n;
  }

  #pattern(pattern: string): string {
    this.traits.patterns.push(this.#text(pattern));
    if (!regexOf(pattern)) {
      const message =
        "JavaScript cannot read this pattern, so the model is told it and calls are not checked against it.";
      this.notes.push({ path: this.#pointer(), kind: "unenforced", message });
    }
    return pattern;
  }

  #reference(node: Node, reference: string, from: Raw, depth: number): void {
    const target = this.#references.resolve(reference, from);
    if (target === undefined) {
      const message = `References are never fetched, so any value passes for ${JSON.stringify(reference.slice(0, 200))}.`;
      this.notes.push({ path: this.#pointer(), kind: "unenforced", message });
      node.description ??= `Follows the schema at ${this.#text(reference)}`;
      return;
    }
    let ref = this.#refOf.get(target);
    if (ref === undefined) {
      ref = freshRef(target === this.#document ? "Root" : (reference.split(/[/#]/).at(-1) ?? ""), this.defs);
      this.#refOf.set(target, ref);
      this.defs.set(ref, ANY);
      if (target !== this.#document) {
        const trail = this.#trail;
        this.#trail = [reference];
        this.defs.set(ref, this.#read(target, depth + 1));
        this.#trail = trail;
      }
    }
    this.uses.set(ref, (this.uses.get(ref) ?? 0) + 1);
    node.$ref = ref;
  }

  /** A copy, so that the caller's later changes cannot reach a cached schema. */
  #literal(value: unknown, depth: number): JsonValue {
    this.#spend(typeof value === "string" ? value.length : 0);
    if (typeof value !== "object" || value === null) {
      return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)
        ? (value as JsonValue)
        : value == null
          ? null
          : this.#unreadable("holds a value that is not JSON");
    }
    if (depth > SCHEMA_LIMITS.depth)
      throw new SchemaFault("limit", `it nests deeper than ${SCHEMA_LIMITS.depth} levels`);
    if (Array.isArray(value)) return value.map((each) => this.#literal(each, depth + 1));
    return Object.fromEntries(
      Object.entries(value).map(([k, each]) => [this.#text(k), this.#literal(each, depth + 1)]),
    );
  }

  #text(text: string): string {
    this.#spend(text.length);
    return text;
  }

  #spend(characters: number): void {
    this.#characters += characters;
    if (++this.#nodes > SCHEMA_LIMITS.nodes) throw new SchemaFault("limit", `it has over ${SCHEMA_LIMITS.nodes} parts`);
    if (this.#characters > SCHEMA_LIMITS.characters) {
      throw new SchemaFault("limit", `it has over ${SCHEMA_LIMITS.characters} characters`);
    }
  }

  #inUnion(): boolean {
    return this.#trail.at(-2) === "oneOf" || this.#trail.at(-2) === "anyOf";
  }

  #pointer(): string {
    return this.#trail.map((step, index) => (index === 0 ? step : pointerStep(step))).join("/");
  }

  #unreadable(fault: string): never {
    throw new SchemaFault("failed", `${this.#pointer().slice(0, 300)} ${fault}`);
  }
}
