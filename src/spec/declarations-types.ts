// Writes a normalised schema as a TypeScript type. What a type cannot say goes into a comment beside it.

import { getOwn, isObject, type JsonValue } from "../core/json.ts";
import { ANY, type JsonType, NEVER, type Node } from "../schema/node.ts";

/** The name of the type behind each `$ref`. */
export type TypeNames = ReadonlyMap<string, string>;

interface Type {
  readonly text: string;
  /** Set for a union or an intersection, which needs brackets inside another type. */
  readonly joined?: boolean;
}

const UNKNOWN: Type = { text: "unknown" };

const COMMENTED = [
  "default",
  "format",
  "pattern",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "contentEncoding",
  "contentMediaType",
  "minItems",
  "maxItems",
  "uniqueItems",
  "contains",
  "minContains",
  "maxContains",
  "minProperties",
  "maxProperties",
  "propertyNames",
  "dependentRequired",
  "dependentSchemas",
  "not",
  "if",
  "then",
  "else",
  "deprecated",
  "readOnly",
  "examples",
] as const;

/** Foreign text can close neither the comment nor a Markdown fence around it, since none of it starts a line. */
export function comment(text: string, indent: string): string {
  const lines = text
    .trim()
    .replaceAll("*/", "*\\/")
    .split(/\r\n|[\n\r\u0085\u2028\u2029]/);
  if (lines.length === 1) return `/** ${lines[0]} */`;
  return ["/**", ...lines.map((line) => `${indent} * ${line}`.trimEnd()), `${indent} */`].join("\n");
}

export const commentLine = (text: string, indent: string): string =>
  text.trim() ? `${indent}${comment(text, indent)}\n` : "";

const quoted = (value: JsonValue): string =>
  JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Unquoted, a method called `new` would be a constructor. */
export const memberName = (name: string): string =>
  /^[A-Za-z_$][\w$]*$/.test(name) && name !== "new" ? name : quoted(name);

/** The description, then the rules that the type leaves out. */
export function remarksOf(node: Node): string {
  if (node === NEVER) return "";
  const rules = COMMENTED.filter((key) => node[key] !== undefined).map((key) => `${key}: ${JSON.stringify(node[key])}`);
  const types = kindsOf(node);
  if (types.includes("integer") && !types.includes("number")) rules.unshift("integer");
  return [node.description?.trim(), rules.length > 0 && `(${rules.join(", ")})`].filter(Boolean).join(" ");
}

function kindsOf(node: Node): readonly JsonType[] {
  if (node.type !== undefined) return [node.type].flat();
  if (node.properties || node.required || node.patternProperties || isObject(node.additionalProperties))
    return ["object"];
  return node.items || node.prefixItems ? ["array"] : [];
}

const bracketed = ({ text, joined }: Type): string => (joined ? `(${text})` : text);

function join(types: readonly Type[], sign: "|" | "&"): Type {
  const distinct = [...new Map(types.map((type) => [type.text, type])).values()];
  if (distinct.length <= 1) return distinct[0] ?? (sign === "|" ? { text: "never" } : UNKNOWN);
  return { text: distinct.map((type) => (sign === "&" ? bracketed(type) : type.text)).join(` ${sign} `), joined: true };
}

function literal(value: JsonValue): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value === null || typeof value !== "object") return quoted(value);
  const members = Object.entries(value).map(([key, each]) => `${memberName(key)}: ${literal(each)}`);
  return `{ ${members.join("; ") || "[key: string]: never"} }`;
}

/** The type alone. The caller places `remarksOf(node)`. Each subschema is written once, so the size stays linear. */
export const typeText = (node: Node, names: TypeNames, indent: string): string => typeOf(node, names, indent).text;

function typeOf(node: Node, names: TypeNames, indent: string): Type {
  if (node === NEVER) return { text: "never" };
  const values = node.const !== undefined ? [node.const] : node.enum;
  if (values)
    return join(
      values.map((value) => ({ text: literal(value) })),
      "|",
    );
  const inner = (each: Node): Type => remarked(each, names, indent);
  const parts = [
    ...(node.$ref === undefined ? [] : [{ text: names.get(node.$ref) ?? "unknown" }]),
    ...(node.allOf ?? []).map(inner),
    ...[node.anyOf, node.oneOf].flatMap((branches) => (branches ? [join(branches.map(inner), "|")] : [])),
  ].filter(({ text }) => text !== "unknown");
  const kinds = kindsOf(node).map((kind) => {
    if (kind === "object") return objectType(node, names, indent, parts.length > 0);
    return kind === "array" ? arrayType(node, names, indent) : { text: kind === "integer" ? "number" : kind };
  });
  return join(kinds.length > 0 ? [join(kinds, "|"), ...parts] : parts, "&");
}

function remarked(node: Node, names: TypeNames, indent: string): Type {
  const type = typeOf(node, names, indent);
  const remarks = remarksOf(node);
  return remarks ? { ...type, text: `${comment(remarks, indent)} ${type.text}` } : type;
}

function arrayType(node: Node, names: TypeNames, indent: string): Type {
  const { prefixItems, items = ANY, minItems = 0, maxItems = Number.POSITIVE_INFINITY } = node;
  const item = remarked(items, names, indent);
  const list = item.joined || item.text.startsWith("/") ? `Array<${item.text}>` : `${item.text}[]`;
  if (!prefixItems?.length) return { text: list };
  const places = prefixItems.map((each, at) => bracketed(remarked(each, names, indent)) + (at < minItems ? "" : "?"));
  return {
    text: `[${[...places, ...(items === NEVER || maxItems <= places.length ? [] : [`...${list}`])].join(", ")}]`,
  };
}

function objectType(node: Node, names: TypeNames, indent: string, isPart: boolean): Type {
  const { properties = {}, patternProperties = {}, additionalProperties: others } = node;
  const deeper = `${indent}  `;
  const required = new Set(node.required);
  const members = [...new Set([...Object.keys(properties), ...required])].map((key) => {
    const each = getOwn(properties, key) ?? ANY;
    const member = `${memberName(key)}${required.has(key) ? "" : "?"}: ${typeText(each, names, deeper)}`;
    return `${commentLine(remarksOf(each), deeper)}${deeper}${member};\n`;
  });
  const rest = Object.entries(patternProperties).map(([pattern, each]): Type => {
    const type = remarked(each, names, deeper);
    return { ...type, text: `${comment(`keys that match ${pattern}`, deeper)} ${type.text}` };
  });
  if (others) rest.push(others === true ? UNKNOWN : remarked(others, names, deeper));
  if (members.length === 0) {
    if (isPart && rest.length === 0) return { text: "object" };
    return { text: `{ [key: string]: ${rest.length === 0 && others !== false ? "unknown" : join(rest, "|").text} }` };
  }
  if (rest.length > 0) {
    // An index signature must also admit the named members, so the others' own type is kept as one branch.
    members.push(`${deeper}[key: string]: ${join([...rest, UNKNOWN], "|").text};\n`);
  }
  return { text: `{\n${members.join("")}${indent}}` };
}
