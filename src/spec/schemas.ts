import type { Result } from "../core/result.ts";
import { CompiledSchema } from "../schema/compiled-schema.ts";
import { type CallableSpec, inputSchemaOf, type ToolSpec } from "./tool-spec.ts";

// Keyed by spec, so that every registry and router that holds a tool shares its work, for as long as the tool lives.
const inputs = new WeakMap<ToolSpec, Result<CompiledSchema>>();
const outputs = new WeakMap<ToolSpec, Result<CompiledSchema>>();

function cached(cache: typeof inputs, spec: ToolSpec, schema: unknown): Result<CompiledSchema> {
  let compiled = cache.get(spec);
  if (!compiled) {
    compiled = CompiledSchema.from(schema);
    cache.set(spec, compiled);
  }
  return compiled;
}

export const compiledInput = (spec: CallableSpec): Result<CompiledSchema> => cached(inputs, spec, inputSchemaOf(spec));

/** `undefined` if the tool has no output schema, or one that cannot be read: that is no reason to lose its results. */
export function compiledOutput(spec: ToolSpec): CompiledSchema | undefined {
  if (spec.kind !== "function" || spec.outputSchema === undefined) return undefined;
  const compiled = cached(outputs, spec, spec.outputSchema);
  return compiled.ok ? compiled.value : undefined;
}
