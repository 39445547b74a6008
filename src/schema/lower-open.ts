import { isObject, setOwn } from "../core/json.ts";
import { type Codec, CodecFault } from "./codec.ts";
import { Describer, joined } from "./describe.ts";
import type { Lowered, OpenDialect } from "./dialect.ts";
import { endlessReferences, heightsIn } from "./loops.ts";
import { nodeOf } from "./merge.ts";
import {
  ANY,
  DEFS,
  freshRef,
  hasType,
  mapChildren,
  type Node,
  type Normal,
  pointerStep,
  type SchemaNote,
  withDefs,
} from "./node.ts";
import { isPortable } from "./pattern.ts";
import { renamedKeys, rootObject, standsFor } from "./root.ts";
import { propertyOf } from "./shape.ts";
import { Shapes } from "./shapes.ts";

/** Lowers to a dialect of ordinary JSON Schema. A schema that meets none of its exceptions is sent as normalised. */
export function lowerOpen(normal: Normal, dialect: OpenDialect): Lowered {
  const notes = [...normal.notes];
  const describer = new Describer(normal);
  let root = objectRoot(normal, dialect, describer, notes);
  const renamed = renamedKeys(Object.keys(root.properties ?? ANY), dialect, notes);
  if (renamed.size > 0) root = withRenamedKeys(flatRoot(normal, describer, []), renamed);
  if (dialect.rootProperties && !root.properties) root = { ...root, properties: {} };

  let { defs } = normal;
  if (mayBreakRules(normal, dialect) || (root !== normal.root && dialect.declaresRequired)) {
    const mender = new Mender(normal, dialect, describer, notes);
    root = mender.mend(root, 1, "#");
    defs = mender.defs;
  }
  const definitions = describer.definitions();
  if (definitions) root = { ...root, description: joined(root.description, definitions) };
  return { schema: withDefs(root, defs), notes, codec: renamed.size > 0 ? renamingCodec(renamed) : undefined };
}

function objectRoot(normal: Normal, dialect: OpenDialect, describer: Describer, notes: SchemaNote[]): Node {
  const { root } = normal;
  const isCompound = root.allOf || root.anyOf || root.oneOf || root.not || root.enum || "const" in root;
  const mayBeObject = root.type === undefined || hasType(root, "object");
  if (root.$ref !== undefined || !mayBeObject || (isCompound && !dialect.rootCombinators))
    return flatRoot(normal, describer, notes);
  return root.type === "object" ? root : { ...root, type: "object" };
}

function flatRoot(normal: Normal, describer: Describer, notes: SchemaNote[]): Node {
  const shapes = new Shapes(normal);
  const { told, about: _about, description: _own, ...shape } = rootObject(shapes, notes);
  const said = shapes.conjuncts(normal.root).map((node) => node.description);
  const description = [...said, describer.tell(told)].reduce(joined, undefined);
  if (told?.length)
    notes.push({ path: "#", kind: "described", message: "The root's conditions are told in its description." });
  return { ...nodeOf(shape), ...(description && { description }) };
}

function withRenamedKeys(root: Node, renamed: ReadonlyMap<string, string>): Node {
  const entries = Object.entries(root.properties ?? {}).map(([key, node]) => {
    const name = renamed.get(key);
    return name === undefined
      ? [key, node]
      : [name, { ...node, description: joined(node.description, standsFor(key)) }];
  });
  const required = root.required?.map((key) => renamed.get(key) ?? key);
  return { ...root, properties: Object.fromEntries(entries), ...(required && { required }) };
}

function renamingCodec(renamed: ReadonlyMap<string, string>): Codec {
  const originals = new Map([...renamed].map(([key, name]) => [name, key]));
  const rename = (value: unknown, names: ReadonlyMap<string, string>): unknown => {
    if (!isObject(value)) return value;
    const copy: Record<string, unknown> = {};
    for (const [key, held] of Object.entries(value)) {
      const name = names.get(key) ?? key;
      if (Object.hasOwn(copy, name))
        throw new CodecFault(`gives "${renamed.get(name) ?? name}" twice, under two names`);
      setOwn(copy, name, held);
    }
    return copy;
  };
  return {
    lift: (wire) => rename(wire, originals),
    lower(value) {
      const clash = Object.keys(value as object).find((key) => originals.has(key));
      if (clash !== undefined) throw new CodecFault(`has the key "${clash}", which on this wire stands for another`);
      return rename(value, renamed);
    },
    locate: (_wire, path) => path.map((step, index) => (index === 0 ? (renamed.get(String(step)) ?? step) : step)),
  };
}

const refuses = (dialect: OpenDialect, pattern: string): boolean =>
  !isPortable(pattern) || dialect.refusesPattern?.(pattern) === true;

function mayBreakRules({ traits, defs }: Normal, dialect: OpenDialect): boolean {
  return Boolean(
    (dialect.arrayItems && traits.bareArrays) ||
      (dialect.declaresRequired && traits.undeclared) ||
      (dialect.maxDepth !== undefined && (defs.size > 0 || traits.depth > dialect.maxDepth - 2)) ||
      traits.patterns.some((pattern) => refuses(dialect, pattern)),
  );
}

/** Copies a schema with each of the dialect's exceptions mended. */
class Mender {
  readonly defs = new Map<string, Node>();
  readonly #normal: Normal;
  readonly #dialect: OpenDialect;
  readonly #describer: Describer;
  readonly #notes: SchemaNote[];
  readonly #endless: ReadonlySet<Node>;
  readonly #heightOf: (ref: string) => number;
  readonly #variants = new Map<string, string>();
  /** A constraint that is dropped widens its node, and a wider node under `not` or `oneOf` would refuse valid values. */
  readonly #widens: boolean;

  constructor(normal: Normal, dialect: OpenDialect, describer: Describer, notes: SchemaNote[]) {
    this.#normal = normal;
    this.#dialect = dialect;
    this.#describer = describer;
    this.#notes = notes;
    this.#heightOf = heightsIn(normal.defs);
    this.#endless = dialect.escapableLoops ? endlessReferences(normal.defs) : new Set();
    const depth = Math.max(normal.traits.depth, ...[...normal.defs.keys()].map(this.#heightOf));
    this.#widens =
      this.#endless.size > 0 ||
      depth > (dialect.maxDepth ?? Number.POSITIVE_INFINITY) - 2 ||
      normal.traits.patterns.some((pattern) => refuses(dialect, pattern));
  }

  mend(source: Node, depth: number, path: string): Node {
    const { maxDepth = Number.POSITIVE_INFINITY, arrayItems, declaresRequired } = this.#dialect;
    if ((depth >= maxDepth - 1 && JSON.stringify(source).includes("{", 1)) || (depth >= maxDepth - 1 && source.$ref)) {
      this.#notes.push({
        path,
        kind: "described",
        message: "It nests too deeply for this wire, so its schema is in its description.",
      });
      return { description: `Must fit ${this.#describer.quote(source)}` };
    }
    const told = this.#widens ? this.#withoutRefused(source, path) : source;
    const node = mapChildren(told, (child, slot, key) =>
      this.mend(child, depth + 1, `${path}/${slot}${key === undefined ? "" : `/${pointerStep(key)}`}`),
    );
    if (arrayItems && hasType(node, "array") && !node.items) {
      node.items = typeof node.unevaluatedItems === "object" && !node.allOf && !node.$ref ? node.unevaluatedItems : {};
      this.#notes.push({ path, kind: "rewritten", message: "The list gets an items schema that accepts anything." });
    }
    const undeclared = declaresRequired ? node.required?.filter((key) => !propertyOf(node, key)) : undefined;
    if (undeclared?.length) {
      const schema =
        typeof node.additionalProperties === "object" && !node.patternProperties ? node.additionalProperties : {};
      node.properties = { ...node.properties, ...Object.fromEntries(undeclared.map((key) => [key, schema])) };
      this.#notes.push({ path, kind: "rewritten", message: `Required names are declared: ${undeclared.join(", ")}.` });
    }
    if (node.$ref !== undefined) node.$ref = this.#definition(node.$ref, depth, maxDepth);
    if (!this.#endless.has(source)) return node;
    this.#notes.push({
      path,
      kind: "described",
      message: "A loop of references gets a null branch, which calls may not use.",
    });
    return { anyOf: [node, { type: "null" }], description: "Null only if the schema that is referred to allows it." };
  }

  /** A definition that would pass the depth limit from here gets a copy of its own, cut to fit. */
  #definition(ref: string, depth: number, maxDepth: number): string {
    const fits = depth + this.#heightOf(ref) < maxDepth;
    const key = fits ? ref : `${ref} ${depth}`;
    let name = this.#variants.get(key);
    if (name === undefined) {
      const taken = { has: (each: string) => this.defs.has(each) || this.#normal.defs.has(each), size: this.defs.size };
      name = fits ? ref : freshRef(ref.slice(DEFS.length), taken);
      this.#variants.set(key, name);
      this.defs.set(name, ANY);
      this.defs.set(name, this.mend(this.#normal.defs.get(ref) as Node, fits ? 1 : depth, ref));
    }
    return name;
  }

  /** Moves refused patterns into the description, and with them whatever a wider subschema could make stricter. */
  #withoutRefused(source: Node, path: string): Node {
    const node = { ...source };
    const moved: Node[] = [];
    const move = (...keys: (keyof Node)[]): void => {
      const present = keys.filter((key) => node[key] !== undefined);
      if (present.length > 0) moved.push(Object.fromEntries(present.map((key) => [key, node[key]])));
      for (const key of present) delete node[key];
    };
    if (node.pattern !== undefined && refuses(this.#dialect, node.pattern)) move("pattern");
    if (Object.keys(node.patternProperties ?? ANY).some((pattern) => refuses(this.#dialect, pattern))) {
      move("patternProperties", "additionalProperties");
    }
    if (node.not && this.#mayWiden(node.not)) move("not");
    if (node.if && this.#mayWiden(node.if)) move("if", "then", "else");
    if (node.maxContains !== undefined) move("contains", "minContains", "maxContains");
    move("unevaluatedProperties", "unevaluatedItems");
    if (node.oneOf?.some((branch) => this.#mayWiden(branch))) {
      if (node.anyOf) node.allOf = [...(node.allOf ?? []), { anyOf: node.oneOf }];
      else node.anyOf = node.oneOf;
      delete node.oneOf;
      node.description = joined(node.description, "Exactly one of the forms must fit.");
    }
    if (moved.length === 0) return node;
    const names = moved.flatMap((rule) => Object.keys(rule)).join(", ");
    this.#notes.push({ path, kind: "described", message: `Moved into the description and checked here: ${names}.` });
    return { ...node, description: joined(node.description, this.#describer.tell(moved)) };
  }

  #mayWiden(node: Node): boolean {
    return this.#dialect.maxDepth !== undefined
      ? Object.keys(node).length > 0
      : /"(\$ref|pattern\w*|unevaluated\w+|maxContains)":/.test(JSON.stringify(node));
  }
}
