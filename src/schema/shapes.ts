import { isObject, type JsonValue } from "../core/json.ts";
import { SCHEMA_LIMITS } from "../core/limits.ts";
import { intersect } from "./intersect.ts";
import { collapse } from "./merge.ts";
import { ANY, type JsonType, NEVER, type Node, type Normal, SchemaFault, typeOf } from "./node.ts";
import { isNumeric, isScalar, keysOf, propertyOf, type Shape, type Told, unwrapped, valuesOf } from "./shape.ts";

/** A product of unions with more alternatives than this is merged by type. */
const MAX_PRODUCT = 64;

const SPEAKS_OF: Readonly<Record<Exclude<JsonType, "integer">, readonly (keyof Node)[]>> = {
  object: ["properties", "required", "additionalProperties", "patternProperties", "minProperties", "maxProperties"],
  array: ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
  string: ["minLength", "maxLength", "pattern", "format", "contentEncoding", "contentMediaType"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  boolean: [],
  null: [],
};
const ALL_TYPES = ["string", "number", "boolean", "null", "array", "object"] as const;

/** Keywords that no shape has a place for. */
const RESIDUE = {
  object: ["propertyNames", "dependentRequired", "dependentSchemas"],
  array: ["contains", "minContains", "maxContains"],
} as const;

const COMPOUND = new Set<string>([
  ...["$ref", "allOf", "anyOf", "oneOf", "not", "if", "unevaluatedProperties", "unevaluatedItems"],
  ...RESIDUE.object,
  ...RESIDUE.array,
]);

/** Reads the nodes of one schema as unions of shapes. Merged nodes are memoised, so recursion ends. */
export class Shapes {
  readonly normal: Normal;
  readonly #expanded = new Map<Node, readonly Shape[]>();
  readonly #ids = new Map<Node, number>();
  readonly #joined = new Map<string, Node>();
  readonly #made = new Set<Node>();
  #steps = 0;

  constructor(normal: Normal) {
    this.normal = normal;
  }

  /**
   * The alternatives of `node`. None means that no value is valid.
   * @throws SchemaFault when the merging has taken too many steps.
   */
  of(node: Node): readonly Shape[] {
    if (isOwnShape(node)) return [node];
    let shapes = this.#expanded.get(node);
    if (!shapes) {
      shapes = this.#expand(node);
      this.#expanded.set(node, shapes);
    }
    return shapes;
  }

  /** A node for values that fit all of `nodes`. Equal sets give the same node. */
  all(nodes: readonly Node[]): Node {
    if (nodes.includes(NEVER)) return NEVER;
    return (
      this.#join(
        "allOf",
        this.#members("allOf", nodes).filter((node) => node !== ANY),
      ) ?? ANY
    );
  }

  /** A node for values that fit any of `nodes`. Equal sets give the same node. */
  any(nodes: readonly Node[]): Node {
    const members = this.#members("anyOf", nodes).filter((node) => node !== NEVER);
    return this.#join("anyOf", members) ?? NEVER;
  }

  /** The nodes that all apply where `node` does: itself, what it refers to, and its `allOf`. */
  conjuncts(node: Node): readonly Node[] {
    if (node.$ref === undefined && node.allOf === undefined) return [node];
    const found = new Set([node]);
    for (const { $ref, allOf = [] } of found) {
      if ($ref !== undefined) found.add(this.target($ref));
      for (const member of allOf) found.add(member);
    }
    return [...found];
  }

  target(ref: string): Node {
    return this.normal.defs.get(ref) as Node;
  }

  /** True for a node that `all` or `any` made. */
  isMade(node: Node): boolean {
    return this.#made.has(node);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= SCHEMA_LIMITS.mergeSteps) return;
    throw new SchemaFault("limit", `merging its allOf and unions takes over ${SCHEMA_LIMITS.mergeSteps} steps`);
  }

  #members(slot: "allOf" | "anyOf", nodes: readonly Node[]): Node[] {
    this.spend(nodes.length);
    return [...new Set(nodes.flatMap((node) => (this.#made.has(node) && node[slot]) || node))];
  }

  #join(slot: "allOf" | "anyOf", members: Node[]): Node | undefined {
    if (members.length < 2) return members[0];
    const ids = members.map((node) => this.#ids.get(node) ?? this.#ids.set(node, this.#ids.size).size - 1);
    const key = slot + ids.sort((a, b) => a - b).join();
    let node = this.#joined.get(key);
    if (!node) {
      node = { [slot]: members };
      this.#joined.set(key, node);
      this.#made.add(node);
    }
    return node;
  }

  #expand(node: Node): readonly Shape[] {
    if (node.not && Object.keys(node.not).length === 0) return [];
    const parts = [
      ...(node.$ref === undefined ? [] : [this.of(this.target(node.$ref))]),
      ...(node.allOf ?? []).map((member) => this.of(member)),
      ...(node.anyOf ? [this.#union(node.anyOf, false)] : []),
      ...(node.oneOf ? [this.#union(node.oneOf, true)] : []),
    ];
    const own = this.#own(node);
    const saysNothing =
      parts.length > 0 && own.every((shape) => shape.vague && !shape.told) && own.length === ALL_TYPES.length;
    const shapes = (saysNothing ? parts : [own, ...parts]).reduce((a, b) => this.#product(a, b));
    const isOneObject = (node.anyOf || node.oneOf) && node.properties && Object.keys(node.properties).length > 0;
    return shapes.map((shape) => this.#finished(isOneObject ? { ...shape, origin: node } : shape, node));
  }

  #union(branches: readonly Node[], exclusive: boolean): Shape[] {
    return [...new Set(branches)].flatMap((branch) => {
      const shapes = this.of(branch);
      this.spend(shapes.length);
      const said = this.conjuncts(branch).find((node) => node.description !== undefined)?.description;
      const isWhole = shapes.length === 1 && unwrapped(branch)?.ref !== undefined;
      if (said === undefined && !exclusive && !isWhole) return shapes;
      return shapes.map((shape) => {
        const about = said && shape.about ? `${said} ${shape.about}` : (said ?? shape.about);
        return { ...shape, exclusive, ...(about && { about }), ...(isWhole && { source: branch }) };
      });
    });
  }

  #product(left: readonly Shape[], right: readonly Shape[]): Shape[] {
    const sameKind = (a: Shape, b: Shape): boolean => a.type === b.type || (isNumeric(a.type) && isNumeric(b.type));
    this.spend(left.length * right.length);
    const pairs = left.reduce((sum, a) => sum + right.filter((b) => sameKind(a, b)).length, 0);
    const tooMany = pairs > Math.max(MAX_PRODUCT, left.length, right.length);
    const [as, bs] = tooMany ? [collapse(left, this), collapse(right, this)] : [left, right];
    return as.flatMap((a) => bs.flatMap((b) => (sameKind(a, b) && intersect(a, b, this)) || []));
  }

  /** The node's own keywords, as one shape for each type that they allow. */
  #own(node: Node): Shape[] {
    const values = valuesOf(node);
    const stated = node.type === undefined ? undefined : [node.type].flat();
    const literals = values?.filter((value) => !stated || stated.some((type) => fits(value, type)));
    const valueTypes = new Set(literals?.map(typeOf));
    const types = literals && !stated ? [...valueTypes] : (stated ?? ALL_TYPES);
    return types.flatMap((type): Shape | Shape[] => {
      if (type === "integer" && (types as readonly JsonType[]).includes("number")) return [];
      const shape: Shape = { type };
      const spoken = SPEAKS_OF[type === "integer" ? "number" : type].filter((key) => node[key] !== undefined);
      for (const key of spoken) Object.assign(shape, { [key]: node[key] });
      const told = residueOf(node, type);
      if (told.length > 0) shape.told = told;
      if (!literals) return stated || spoken.length > 0 ? shape : { ...shape, vague: true };
      const mine = literals.filter((value) => fits(value, type));
      if (!isScalar(shape)) return mine.map(shapeOfLiteral);
      return mine.length === 0 ? [] : { ...shape, enum: mine };
    });
  }

  /** Adds what only the whole node can say: the fields of its conditions, and what is left unevaluated. */
  #finished(shape: Shape, node: Node): Shape {
    if (shape.type === "array") return withUnevaluatedItems(shape, node);
    if (shape.type !== "object") return shape;
    const conditional = [node.then, node.else, ...Object.values(node.dependentSchemas ?? {}), node.if]
      .flatMap((each) => (each ? this.of(each) : []))
      .filter((each) => each.type === "object");
    const rest = shape.additionalProperties ?? node.unevaluatedProperties;
    if (conditional.length === 0 && rest === shape.additionalProperties) return shape;
    const known = new Set(keysOf(shape));
    const extra = new Map<string, Node[]>();
    for (const each of shape.additionalProperties === undefined ? conditional : []) {
      for (const [key, schema] of Object.entries(each.properties ?? {})) {
        if (!known.has(key) && schema !== NEVER) extra.set(key, [...(extra.get(key) ?? []), schema]);
      }
    }
    if (extra.size === 0 && rest === shape.additionalProperties) return shape;
    // A field that only a condition names may hold anything while the condition is false.
    const tested = (key: string): Node[] => (node.if && propertyOf(node.if, key) ? [ANY] : []);
    const added = [...extra].map(([key, schemas]) => [key, this.any([...schemas, ...tested(key)])]);
    const open = rest ?? (known.size === 0 && !shape.patternProperties ? true : undefined);
    return {
      ...shape,
      vague: false,
      source: undefined,
      properties: { ...shape.properties, ...Object.fromEntries(added) },
      ...(open !== undefined && { additionalProperties: open }),
    };
  }
}

function withUnevaluatedItems(shape: Shape, { unevaluatedItems: rest }: Node): Shape {
  if (rest === undefined || rest === true || shape.items) return shape;
  // `contains` and conditions evaluate items too, and which ones depends on the value.
  if (shape.told) return { ...shape, told: [...shape.told, { unevaluatedItems: rest }] };
  const maxItems = Math.min(shape.maxItems ?? Number.POSITIVE_INFINITY, shape.prefixItems?.length ?? 0);
  return { ...shape, vague: false, source: undefined, ...(rest ? { items: rest } : { maxItems }) };
}

function isOwnShape(node: Node): node is Shape {
  const { type } = node;
  if (typeof type !== "string") return false;
  for (const key in node) if (COMPOUND.has(key)) return false;
  const values = valuesOf(node);
  return !values || (type !== "object" && type !== "array" && values.every((value) => fits(value, type)));
}

export const fits = (value: unknown, type: JsonType): boolean =>
  typeOf(value) === type || (type === "number" && typeof value === "number");

function residueOf(node: Node, type: JsonType): Told[] {
  const keys: readonly (keyof Node)[] = type === "object" || type === "array" ? RESIDUE[type] : [];
  const pick = (...names: readonly (keyof Node)[]): Node[] => {
    const present = names.filter((name) => node[name] !== undefined);
    return present.length > 0 ? [Object.fromEntries(present.map((name) => [name, node[name]]))] : [];
  };
  return [
    ...(type === "array" ? pick(...keys) : keys.flatMap((key) => pick(key))),
    ...(type === "null" ? [] : [...pick("not"), ...pick("if", "then", "else")]),
  ];
}

/** An object or list given as a constant is a closed object or a tuple of constants. */
function shapeOfLiteral(value: JsonValue): Shape {
  if (Array.isArray(value)) {
    const prefixItems = value.map((each) => ({ const: each }));
    return { type: "array", ...(value.length > 0 && { prefixItems, minItems: value.length }), maxItems: value.length };
  }
  const entries = isObject(value) ? Object.entries(value) : [];
  const properties = Object.fromEntries(entries.map(([key, each]) => [key, { const: each }]));
  return { type: "object", properties, required: entries.map(([key]) => key), additionalProperties: false };
}
