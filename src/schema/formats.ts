import type { Format } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";

/**
 * The formats that calls are checked against: those of JSON Schema itself that ajv-formats implements. Any other is
 * only told to the model. OpenAPI's are left out on purpose: ajv-formats' `byte` rejects real data.
 */
const ENFORCED = [
  "date-time",
  "date",
  "time",
  "duration",
  "email",
  "hostname",
  "ipv4",
  "ipv6",
  "uri",
  "uri-reference",
  "uri-template",
  "uuid",
  "json-pointer",
  "relative-json-pointer",
  "regex",
] as const;

export const enforcedFormats = (): Record<string, Format> =>
  Object.fromEntries(ENFORCED.map((name) => [name, fullFormats[name]]));
