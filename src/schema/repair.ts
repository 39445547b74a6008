import { getOwn, isObject, setOwn } from "../core/json.ts";
import { findFlaw } from "./inspect.ts";
import { schemaAt } from "./intersect.ts";
import { parseExact } from "./json-text.ts";
import { ANY, NEVER, type Node } from "./node.ts";
import type { Path } from "./path.ts";
import { isRequired, propertyOf, type Shape, valuesOf } from "./shape.ts";
import { fits, type Shapes } from "./shapes.ts";

/** Later releases may add kinds. */
export type RepairKind = "blank-arguments" | "code-fence" | "decoded-string" | "dropped-null";

export interface Repair {
  readonly kind: RepairKind;
  readonly path: Path;
}

/**
 * Mends what has only one reading, in a copy: a value sent as a string where the schema forbids strings, and a null
 * for an optional field that cannot be null. Each change is added to `repairs`.
 */
export function repair(
  value: unknown,
  nodes: readonly Node[],
  shapes: Shapes,
  repairs: Repair[],
  path: Path = [],
): unknown {
  const allowed = [...new Set(nodes)].flatMap((node) => shapes.of(node));
  if (typeof value === "string" && !allowed.some((shape) => shape.type === "string")) {
    const parsed = parseExact(value);
    const decoded = parsed.ok ? parsed.value : null;
    if (decoded === null || findFlaw(decoded, path.length) || !allowed.some((shape) => fits(decoded, shape.type)))
      return value;
    repairs.push({ kind: "decoded-string", path });
    return repair(decoded, nodes, shapes, repairs, path);
  }
  if (Array.isArray(value)) {
    const lists = allowed.filter((shape) => shape.type === "array");
    const at = (index: number): Node[] => lists.map((shape) => shape.prefixItems?.[index] ?? shape.items ?? ANY);
    return lists.length === 0 ? value : value.map((item, i) => repair(item, at(i), shapes, repairs, [...path, i]));
  }
  if (!isObject(value)) return value;
  const objects = allowed.filter((shape) => shape.type === "object");
  const meant = objects.filter((shape) => objects.length === 1 || agrees(value, shape, shapes));
  const variants = meant.length > 0 ? meant : objects;
  const mended: Record<string, unknown> = {};
  for (const [key, held] of Object.entries(value)) {
    const options = variants.map((shape) => schemaAt(shape, key, shapes)).filter((node) => node !== undefined);
    const isOptional = variants.some((shape) => propertyOf(shape, key) && !isRequired(shape, key));
    const takesNull = (node: Node): boolean => shapes.of(node).some((shape) => shape.type === "null");
    if (held === null && isOptional && !options.some(takesNull))
      repairs.push({ kind: "dropped-null", path: [...path, key] });
    else if (options.every((node) => node === NEVER)) setOwn(mended, key, held);
    else setOwn(mended, key, repair(held, options, shapes, repairs, [...path, key]));
  }
  return mended;
}

/** False if a string in `value` rules this variant out, as a discriminator does. */
function agrees(value: Record<string, unknown>, shape: Shape, shapes: Shapes): boolean {
  return Object.entries(shape.properties ?? {}).every(([key, node]) => {
    const held = getOwn(value, key);
    const strings = typeof held === "string" ? shapes.of(node).filter((each) => each.type === "string") : [];
    return strings.length === 0 || strings.some((each) => valuesOf(each)?.includes(held as string) ?? true);
  });
}
