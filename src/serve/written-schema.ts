import { Ajv2020 } from "ajv/dist/2020.js";
import { isObject } from "../core/json.ts";
import { compiledInput } from "../spec/schemas.ts";
import type { ToolSpec } from "../spec/tool-spec.ts";
import type { ObjectSchema } from "../wire/wire.ts";

const DIALECT = "https://json-schema.org/draft/2020-12/schema";

let ajv: Ajv2020 | undefined;

/**
 * The tool's input schema as its author wrote it, if that says it is in MCP's own dialect and truly is. MCP asks for
 * such a schema to be listed with its keywords intact. Any other is safer in its normalised form.
 */
export function writtenSchema(spec: ToolSpec | undefined): ObjectSchema | undefined {
  if (spec?.kind !== "function") return undefined;
  const schema: unknown = spec.inputSchema;
  if (!isObject(schema) || schema.$schema !== DIALECT || schema.type !== "object") return undefined;
  const compiled = compiledInput(spec);
  if (!compiled.ok || compiled.value.normal.notes.length > 0) return undefined;
  // Older clients refuse the whole list over a property whose schema is `true` or `false`.
  if (!Object.values(schema.properties ?? {}).every(isObject)) return undefined;
  // That keyword would bind the server to check request headers against the arguments.
  if (JSON.stringify(schema).includes('"x-mcp-header"')) return undefined;
  ajv ??= new Ajv2020({ validateFormats: false });
  return ajv.validateSchema(schema) === true ? (schema as ObjectSchema) : undefined;
}
