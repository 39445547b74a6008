// Gemini's rules for its two schema fields.
import type { ClosedDialect, OpenDialect, WireSchema } from "../schema/dialect.ts";
import type { Node } from "../schema/node.ts";

export const JSON_DIALECT: OpenDialect = { kind: "open", declaresRequired: true, escapableLoops: true, maxDepth: 32 };

const OPENAPI_KEYWORDS: ReadonlySet<keyof Node> = new Set([
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
] as const);

export const OPENAPI_DIALECT: ClosedDialect = {
  kind: "closed",
  // The SDK copies `properties` by assignment, which loses `__proto__`.
  rootKey: { legal: /^(?!__proto__$)[A-Za-z_]\w{0,63}$/, illegal: /\W+/g },
  // The limit is 32 schemas, and each level of a value may take two: its `anyOf` and itself.
  maxDepth: 15,
  listsNest: true,
  // Google's SDK copies properties by assignment, which loses this one.
  nestedKey: { legal: /^(?!__proto__$)/, illegal: /\W+/g },
  optional: "omit",
  references: "none",
  syntax: "openapi",
  keeps: (keyword, value) => OPENAPI_KEYWORDS.has(keyword) || (keyword === "format" && value === "date-time"),
  takesLiteral: (value) => typeof value === "string" && value !== "",
};

/**
 * A copy for `parameters`, with the null type spelt as the API's own enum has it. The SDK throws at a lone `null`, and
 * moves one in an `anyOf` to a `nullable` beside it, which Vertex refuses.
 */
export function asParameters(schema: WireSchema): Record<string, unknown> {
  const { type, properties, items, anyOf } = schema;
  return {
    ...schema,
    ...(type === "null" && { type: "NULL" }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, asParameters(each)])),
    }),
    ...(items && { items: asParameters(items) }),
    ...(anyOf && { anyOf: anyOf.map(asParameters) }),
  };
}
