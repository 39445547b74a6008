import { isObject } from "../../core/json.ts";
import type { Flag } from "./finding.ts";
import { LIST_SLOTS, MAP_SLOTS, type Place } from "./survey.ts";

const TYPES: readonly unknown[] = ["null", "boolean", "integer", "number", "string", "array", "object"];

type Expectation = readonly [keywords: readonly string[], wanted: string, holds: (value: unknown) => boolean];

const isSetOf = (value: unknown, holds: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(holds) && new Set(value).size === value.length;

const isText = (value: unknown): boolean => typeof value === "string";
const isNumber = (value: unknown): boolean => typeof value === "number";
export const isTypeName = (value: unknown): boolean => TYPES.includes(value);

export const EXCLUSIVE_BOUNDS = ["exclusiveMinimum", "exclusiveMaximum"];

const EXPECTATIONS: readonly Expectation[] = [
  [["type"], "a JSON type's name, or a list of them", (value) => isTypeName(value) || isSetOf(value, isTypeName)],
  [["required"], "a list of distinct names", (value) => isSetOf(value, isText)],
  [["enum"], "a list", Array.isArray],
  [["description", "title", "pattern", "format", "$ref"], "a string", isText],
  [["minimum", "maximum", "multipleOf", ...EXCLUSIVE_BOUNDS], "a number", isNumber],
  [
    ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"],
    "a whole number from 0 up",
    (value) => Number.isInteger(value) && (value as number) >= 0,
  ],
  [MAP_SLOTS, "an object of schemas", isObject],
  [LIST_SLOTS, "a list of at least one schema", (value) => Array.isArray(value) && value.length > 0],
];

/** The common ways to break the 2020-12 metaschema. Keywords in `excused` are another rule's to judge. */
export function checkWellFormed({ node, children }: Place, excused: readonly string[], flag: Flag): void {
  for (const [keywords, wanted, holds] of EXPECTATIONS) {
    for (const keyword of keywords) {
      if (node[keyword] === undefined || holds(node[keyword]) || excused.includes(keyword)) continue;
      flag("malformed", `"${keyword}" must be ${wanted}.`);
    }
  }
  for (const { slot, key, value } of children) {
    if (isObject(value) || typeof value === "boolean") continue;
    flag("malformed", `What stands under "${slot}" must be a schema.`, { detail: key });
  }
}
