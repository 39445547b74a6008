// The rules of dialects in which every node is typed: the strict modes, and Gemini's OpenAPI form.
import { isObject } from "../../core/json.ts";
import type { ClosedDialect } from "../../schema/dialect.ts";
import type { Node } from "../../schema/node.ts";
import { clip, type Flag } from "./finding.ts";
import { COMBINATORS, isOfType, keysOf, listOf, literalsOf, type Place, type Raw } from "./survey.ts";
import type { Rules } from "./targets.ts";
import { isTypeName } from "./well-formed.ts";

type ClosedRules = Rules & { readonly dialect: ClosedDialect };

/** Every closed dialect has these. The values of some have rules of their own. */
const STRUCTURE = ["type", "description", "enum", "properties", "required", "items", "anyOf", "pattern", "format"];

/** JSON Schema's other keywords with an effect. A strict mode ignores what is not one. */
const EFFECTIVE = new RegExp(
  `^(${[
    "(exclusiveM|m)(in|ax)imum|multipleOf|(min|max)(Length|Items|Properties|Contains)",
    "(unique|prefix|additional|unevaluated)Items|contains|(pattern|unevaluated)Properties|propertyNames",
    "allOf|oneOf|not|if|then|else|dependencies|dependent(Required|Schemas)|content(Encoding|MediaType|Schema)",
    "\\$anchor|\\$(dynamic|recursive)(Anchor|Ref)",
  ].join("|")})$`,
);

export function checkClosed(place: Place, rules: ClosedRules, flag: Flag): void {
  checkKeywords(place.node, rules, flag);
  if (rules.dialect.syntax === "openapi") checkOpenApi(place, rules.dialect, flag);
  else checkStrict(place, rules, flag);
}

function checkKeywords(node: Raw, { dialect, takes, doubts, refusesExtensions }: ClosedRules, flag: Flag): void {
  const isOpenApi = dialect.syntax === "openapi";
  for (const [keyword, value] of Object.entries(node)) {
    if (value === undefined || STRUCTURE.includes(keyword) || takes?.includes(keyword)) continue;
    if (dialect.keeps(keyword as keyof Node, value) || (keyword === "minItems" && value === 0)) continue;
    if (!isOpenApi && !EFFECTIVE.test(keyword) && !(refusesExtensions && keyword.startsWith("x-"))) continue;
    const rule = keyword === "oneOf" ? "one-of" : keyword === "const" ? "const" : "keyword";
    flag(rule, `The keyword "${clip(keyword)}" is not accepted.`, { contested: doubts?.test(keyword) });
  }
  const { format } = node;
  if (typeof format !== "string" || dialect.keeps("format", format)) return;
  if (isOpenApi && (format === "enum" || !isOfType(node, "string"))) return;
  flag("format", "The format is not accepted.", { contested: isOpenApi, detail: format });
}

function checkStrict({ node, children }: Place, { dialect, plainNodes }: ClosedRules, flag: Flag): void {
  const has = (keyword: string): boolean => node[keyword] !== undefined;
  if ((isOfType(node, "object") || has("properties")) && node.additionalProperties !== false) {
    flag("open-object", "An object allows keys that it does not list.");
  }
  if (dialect.optional === "null") {
    const required = new Set(listOf(node.required));
    const optional = keysOf(node.properties).filter((key) => !required.has(key));
    if (optional.length > 0) flag("optional", "A property is optional.", { detail: optional.join(", ") });
  }
  const standIns = plainNodes ? [...COMBINATORS, "enum", "const"] : ["anyOf"];
  if (!["type", "$ref", ...standIns].some(has)) flag("untyped", "A schema has no type.");
  for (const { slot, key, value } of children) {
    if (typeof value !== "boolean" || /^(additional|unevaluated)/.test(slot)) continue;
    flag("untyped", "A schema is a boolean, and so has no type.", { detail: key ?? slot });
  }
  if (dialect.bareReferences && has("$ref") && Object.keys(node).length > 1) {
    flag("reference-siblings", 'Other keywords stand beside "$ref".', { contested: true });
  }
  if (!dialect.enumBesideTypeList && has("enum") && Array.isArray(node.type)) {
    flag("enum-type", "An enum stands beside a list of types.");
  }
  const literals = literalsOf(node);
  if (!literals.every(dialect.takesLiteral)) flag("literal", "A literal holds a double quote or a line break.");
  if (!plainNodes) return;
  if (literals.some((value) => typeof value === "object" && value !== null)) {
    flag("literal", "A literal is an object or a list.");
  }
  if (has("anyOf") && (has("type") || has("properties"))) {
    flag("union-siblings", '"anyOf" stands beside "type" or "properties".');
  }
  const members = listOf(node.allOf).filter(isObject);
  if (members.length > 1 && members.some(({ $ref, anyOf, allOf }) => $ref ?? anyOf ?? allOf)) {
    flag("all-of", 'One of several members of "allOf" is a reference or a combination.');
  }
}

function checkOpenApi({ node, children }: Place, { takesLiteral }: ClosedDialect, flag: Flag): void {
  const { type, anyOf, properties, required } = node;
  const contested = true;
  if (type === undefined) {
    if (anyOf === undefined) flag("untyped", "A schema has no type.", { contested });
  } else if (typeof type !== "string" || !isTypeName(type.toLowerCase())) {
    flag("type", '"type" is not the name of one type.');
  }
  for (const { slot, key, value } of children) {
    if (typeof value !== "boolean" || !STRUCTURE.includes(slot)) continue;
    flag("boolean-schema", "A schema is a boolean.", { detail: key ?? slot });
  }
  if (anyOf !== undefined && Object.keys(node).length > 1) {
    flag("union-siblings", 'Other keywords stand beside "anyOf".', { contested });
  }
  const refused = listOf(node.enum).filter((value) => !takesLiteral(value));
  if (refused.some((value) => value !== "")) flag("literal", "An enum value is not a string.");
  else if (refused.length > 0) flag("literal", "An enum value is empty.", { contested });
  if (node.format === "enum" && listOf(node.enum).length === 0) flag("format", 'The format "enum" has no values.');
  if (node.enum !== undefined && !isOfType(node, "string")) {
    flag("enum-type", "An enum is not of type string.", { contested });
  }
  if (!isOfType(node, "object")) {
    if (properties ?? required) flag("object-fields", '"properties" or "required" stands on what is not an object.');
  } else if (keysOf(properties).length === 0) flag("empty-object", "An object has no properties.", { contested });
}
