import { isObject, type JsonValue } from "../core/json.ts";

/** Keywords whose keys are the author's names, so that one called `description` is not a description. */
const NAME_MAPS = new Set([
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "dependencies",
  "dependentRequired",
  "dependentSchemas",
]);

/** Keywords whose values are data. */
const LITERALS = new Set(["enum", "const", "default", "example", "examples", "input_examples", "_meta"]);

/**
 * A copy of a spec, a schema or any wire's `tools` value without its descriptions, to compare structure alone.
 * A property named `description` stays, and so do the values of `enum`, `const`, `default` and `examples`.
 *
 * @example
 * expect(stripDescriptions(router.specs())).toMatchSnapshot();
 */
export function stripDescriptions(value: object): JsonValue {
  return strip(JSON.parse(JSON.stringify(value)));
}

function strip(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(strip);
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key]) => key !== "description");
  return Object.fromEntries(kept.map(([key, child]) => [key, stripUnder(key, child)]));
}

function stripUnder(keyword: string, value: JsonValue): JsonValue {
  if (LITERALS.has(keyword)) return value;
  if (!NAME_MAPS.has(keyword) || !isObject(value)) return strip(value);
  return Object.fromEntries(Object.entries(value).map(([name, schema]) => [name, strip(schema)]));
}
