import type { Result } from "../core/result.ts";
import { type CompiledSchema, orSetAside } from "./compiled-schema.ts";
import type { Dialect, Lowered } from "./dialect.ts";
import { lowerClosed } from "./lower-closed.ts";
import { lowerOpen } from "./lower-open.ts";

const cache = new WeakMap<CompiledSchema, Map<Dialect, Result<Lowered>>>();

/** The schema in a dialect, with the codec for its values. Each pair is worked out once. */
export function lowerSchema(schema: CompiledSchema, dialect: Dialect): Result<Lowered> {
  let byDialect = cache.get(schema);
  if (!byDialect) {
    byDialect = new Map();
    cache.set(schema, byDialect);
  }
  let lowered = byDialect.get(dialect);
  if (!lowered) {
    const { normal } = schema;
    lowered = orSetAside(() => (dialect.kind === "open" ? lowerOpen(normal, dialect) : lowerClosed(normal, dialect)));
    byDialect.set(dialect, lowered);
  }
  return lowered;
}
