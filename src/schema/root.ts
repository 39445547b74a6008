import type { Dialect } from "./dialect.ts";
import { mergeObjects } from "./merge.ts";
import { SchemaFault, type SchemaNote } from "./node.ts";
import type { Shape } from "./shape.ts";
import type { Shapes } from "./shapes.ts";

/**
 * The root as one object, since no provider takes a union there.
 * @throws SchemaFault if the schema admits no object.
 */
export function rootObject(shapes: Shapes, notes: SchemaNote[]): Shape {
  const variants = shapes.of(shapes.normal.root).filter((shape) => shape.type === "object");
  if (variants.length === 0) throw new SchemaFault("failed", "its root admits no object, and arguments are always one");
  if (variants.length > 1) {
    const message = "The root union is sent as one object, whose description says which fields go together.";
    notes.push({ path: "#", kind: "re-encoded", message });
  }
  return mergeObjects(variants, shapes, true);
}

/** A legal and distinct name for each of the root's keys that the dialect refuses. */
export function renamedKeys(
  keys: readonly string[],
  { rootKey }: Dialect,
  notes: SchemaNote[],
): ReadonlyMap<string, string> {
  const renamed = new Map<string, string>();
  if (!rootKey || keys.every((key) => rootKey.legal.test(key))) return renamed;
  const taken = new Set(keys);
  for (const key of keys.filter((each) => !rootKey.legal.test(each))) {
    const cleaned = key
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(rootKey.illegal, "_")
      .replace(/^_+|_+$/g, "")
      .slice(0, 56);
    const base = rootKey.legal.test(cleaned) ? cleaned : `field_${cleaned}`.slice(0, 56);
    let name = base;
    for (let n = renamed.size + 2; taken.has(name); n++) name = `${base}_${n}`;
    taken.add(name);
    renamed.set(key, name);
    notes.push({ path: "#/properties", kind: "renamed", message: `${JSON.stringify(key)} is sent as "${name}".` });
  }
  return renamed;
}

export const standsFor = (key: string): string => `Stands for ${JSON.stringify(key)}.`;
