// The pieces that a closed dialect's schema is put together from, in that dialect's syntax.
import { joined } from "./describe.ts";
import type { ClosedDialect, WireSchema } from "./dialect.ts";
import type { Form } from "./form.ts";
import type { JsonType } from "./node.ts";

/** One lowered node: what the model is shown, and how its values are written. */
export interface Part {
  readonly schema: WireSchema;
  readonly form: Form;
  /** The levels of nesting that it takes. */
  readonly height: number;
}

export const scalarPart = (schema: WireSchema): Part => ({ schema, form: { kind: "scalar", schema }, height: 0 });

export const NULL_PART: Part = scalarPart({ type: "null" });

/** Puts `text` before what the part already says. */
export function described(part: Part, text: string | undefined, dialect: ClosedDialect): Part {
  return text ? { ...part, schema: withDescription(part.schema, text, dialect) } : part;
}

function withDescription(schema: WireSchema, text: string, dialect: ClosedDialect): WireSchema {
  if (schema.$ref !== undefined && dialect.bareReferences) return { anyOf: [schema], description: text };
  const [first, ...others] = (dialect.syntax === "openapi" && schema.anyOf) || [];
  if (first) return { anyOf: [withDescription(first, text, dialect), ...others] };
  return { ...schema, description: joined(text, schema.description) };
}

export function objectSchema(
  properties: Record<string, WireSchema>,
  required: string[],
  dialect: ClosedDialect,
): WireSchema {
  const schema: WireSchema = { type: "object", properties };
  if (required.length > 0 || dialect.optional === "null") schema.required = required;
  if (dialect.syntax !== "openapi") schema.additionalProperties = false;
  return schema;
}

export const taggedPart = (tag: string, inner: Part, dialect: ClosedDialect): Part => ({
  schema: objectSchema({ [tag]: inner.schema }, [tag], dialect),
  form: { kind: "tagged", tag, inner: inner.form },
  height: inner.height + 1,
});

/** The first of `wanted`, `wanted_`, `wanted__`… that is free. */
export function freeKey(wanted: string, isTaken: (key: string) => boolean): string {
  let key = wanted;
  while (isTaken(key)) key += "_";
  return key;
}

export function unionPart(parts: readonly Part[], dialect: ClosedDialect): Part {
  if (parts.length === 1) return parts[0] as Part;
  return {
    schema: unionSchema(
      parts.map((part) => part.schema),
      dialect,
    ),
    form: { kind: "union", branches: parts.map((part) => part.form) },
    height: parts.reduce((height, part) => Math.max(height, part.height), 0),
  };
}

const isBare = (schema: WireSchema): boolean => schema.type !== undefined && Object.keys(schema).length === 1;

const takesNull = ({ type, anyOf, nullable }: WireSchema): boolean =>
  nullable === true ||
  type === "null" ||
  (Array.isArray(type) && type.includes("null")) ||
  (anyOf?.some(takesNull) ?? false);

/** The shortest way that the dialect has to say "any of these". */
export function unionSchema(schemas: readonly WireSchema[], dialect: ClosedDialect): WireSchema {
  const [first, ...others] = schemas as [WireSchema, ...WireSchema[]];
  if (others.length === 1 && others[0] === NULL_PART.schema) return orNull(first, dialect);
  if (first.anyOf && first.description !== undefined) {
    return withDescription(unionSchema([...first.anyOf, ...others], dialect), first.description, dialect);
  }
  let branches = schemas.flatMap((schema) =>
    schema.anyOf && schema.description === undefined ? schema.anyOf : schema,
  );
  const hasNull = branches.length > 1 && branches.includes(NULL_PART.schema);
  if (hasNull) branches = branches.filter((schema) => schema !== NULL_PART.schema);
  const bare = dialect.syntax === "openapi" ? [] : branches.filter(isBare);
  if (bare.length > 1) {
    const types = [...new Set(bare.flatMap((schema) => schema.type as JsonType))];
    branches = [{ type: types.length === 1 ? types[0] : types }, ...branches.filter((schema) => !isBare(schema))];
  }
  const union = branches.length === 1 ? (branches[0] as WireSchema) : { anyOf: branches };
  return hasNull ? orNull(union, dialect) : union;
}

export function orNull(schema: WireSchema, dialect: ClosedDialect): WireSchema {
  if (takesNull(schema)) return schema;
  const { type, anyOf } = schema;
  if (anyOf) {
    const [first, ...others] = anyOf as [WireSchema, ...WireSchema[]];
    const foldsIn = dialect.syntax === "openapi" || isBare(first);
    return { ...schema, anyOf: foldsIn ? [orNull(first, dialect), ...others] : [...anyOf, NULL_PART.schema] };
  }
  if (dialect.syntax === "openapi") return { ...schema, nullable: true };
  if (type !== undefined && !schema.enum)
    return { ...schema, type: typeof type === "string" ? [type, "null"] : [...type, "null"] };
  if (type !== undefined && schema.enum && dialect.enumBesideTypeList) {
    return { ...schema, type: [type as JsonType, "null"], enum: [...schema.enum, null] };
  }
  const { description, ...rest } = schema;
  return { anyOf: [rest, NULL_PART.schema], ...(description !== undefined && { description }) };
}
