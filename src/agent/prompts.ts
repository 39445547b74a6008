import { ConfigError, messageOf } from "../core/errors.ts";
import { getOwn, isObject } from "../core/json.ts";
import { oneOf, unknownName } from "../core/nearest.ts";
import { fail, ok, type Result } from "../core/result.ts";
import { readArguments } from "../schema/arguments.ts";
import { CompiledSchema } from "../schema/compiled-schema.ts";
import { type ArgsOf, jsonSchemaOf } from "../tool.ts";
import { asText } from "./references.ts";

export interface PromptDefinition<S extends object> {
  readonly name: string;
  /** A whole number from 1. */
  readonly version: number;
  readonly description: string;
  /** An object's schema, in any form that a tool's `input` takes. Its properties are the variables. */
  readonly variables?: S;
  /** `{{name}}` takes a variable, and `\{{name}}` stands for itself. */
  readonly template: string;
}

/** A variable, as MCP lists a prompt's arguments. */
export interface PromptArgument {
  readonly name: string;
  readonly description?: string;
  readonly required: boolean;
}

export interface Prompt<Values = Record<string, unknown>> {
  readonly name: string;
  readonly version: number;
  readonly description: string;
  readonly arguments: readonly PromptArgument[];
  /** Checks the values as a tool's arguments are checked, so `"3"` serves for a number, and fills the template. */
  render(values: Values): Result<string>;
}

export interface PromptRegistry {
  /** The latest version of each prompt, by name. */
  list(): readonly Prompt[];
  /** The latest version, unless one is given. */
  get(name: string, version?: number): Result<Prompt>;
}

const SLOT = /(\\?)\{\{ *([\p{L}_][\p{L}\p{N}_-]*) *\}\}/gu;
const NO_VARIABLES = { type: "object", properties: {} };

/**
 * Makes a versioned template. Inserted text stays text: it is never read as a template.
 * @throws ConfigError for a template that names a variable which the schema lacks.
 *
 * @example
 * const review = definePrompt({
 *   name: "review",
 *   version: 1,
 *   description: "Ask for a code review.",
 *   variables: Type.Object({ diff: Type.String() }),
 *   template: "Review this change:\n{{diff}}",
 * });
 */
export function definePrompt<const S extends object = object>(definition: PromptDefinition<S>): Prompt<ArgsOf<S>> {
  const { name, version, description, variables = NO_VARIABLES, template } = definition;
  const wrong = (why: string): ConfigError => new ConfigError(`The prompt "${messageOf(name)}": ${why}`);
  for (const key of Object.keys(definition)) {
    oneOf(`key in the prompt "${messageOf(name)}":`, key, ["name", "version", "description", "variables", "template"]);
  }
  if (!name || [name, description, template].some((text) => typeof text !== "string")) {
    throw wrong("it needs a name, a description and a template.");
  }
  if (!Number.isInteger(version) || version < 1) throw wrong("its version must be a whole number from 1.");
  const schema = jsonSchemaOf(name, "input", variables) as Record<string, unknown>;
  const compiled = CompiledSchema.from(schema);
  if (!compiled.ok) throw wrong(compiled.error.message);

  const fields = Object.entries(isObject(schema.properties) ? schema.properties : {}).map(
    ([key, field]) => [key, isObject(field) ? field : {}] as const,
  );
  const names = fields.map(([key]) => key);
  for (const [, escaped, slot = ""] of template.matchAll(SLOT)) {
    if (!escaped && !names.includes(slot)) throw wrong(unknownName("variable", slot, names));
  }
  const defaults = Object.fromEntries(
    fields.flatMap(([key, field]) => ("default" in field ? [[key, field.default]] : [])),
  );
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];

  return Object.freeze({
    name,
    version,
    description,
    arguments: fields.map(([key, field]) => ({
      name: key,
      ...(typeof field.description === "string" && { description: field.description }),
      required: required.includes(key) && !Object.hasOwn(defaults, key),
    })),
    render(values: ArgsOf<S>): Result<string> {
      const given = Object.entries(values ?? {}).filter(([, value]) => value !== undefined);
      const stray = given.find(([key]) => !names.includes(key));
      if (stray) return fail("invalid-arguments", unknownName("variable", stray[0], names));
      const checked = readArguments({ ...defaults, ...Object.fromEntries(given) }, compiled.value);
      if (!checked.ok) return checked;
      const slotText = (whole: string, escaped: string, slot: string): string =>
        escaped ? whole.slice(1) : asText(getOwn(checked.value.value, slot) ?? "");
      return ok(template.replace(SLOT, slotText));
    },
  });
}

/**
 * An immutable set of prompts, with any number of versions of each.
 * @throws ConfigError if two share a name and a version.
 */
export function createPromptRegistry(prompts: Iterable<Prompt<never>>): PromptRegistry {
  const latestFirst = [...(prompts as Iterable<Prompt>)].sort((a, b) => b.version - a.version);
  const byName = new Map<string, Prompt[]>();
  for (const prompt of latestFirst) {
    const versions = byName.get(prompt.name) ?? [];
    if (versions.at(-1)?.version === prompt.version) {
      throw new ConfigError(`The prompt "${prompt.name}" has version ${prompt.version} twice.`);
    }
    byName.set(prompt.name, [...versions, prompt]);
  }
  return {
    list: () => [...byName.keys()].sort().flatMap((name) => byName.get(name)?.[0] ?? []),
    get(name, version) {
      const versions = byName.get(name);
      if (!versions) return fail("invalid-arguments", unknownName("prompt", name, byName.keys()));
      const found = versions.find((prompt) => version === undefined || prompt.version === version);
      const known = versions.map((prompt) => prompt.version).join(", ");
      return found ? ok(found) : fail("invalid-arguments", `"${name}" has no version ${version}. It has ${known}.`);
    },
  };
}
