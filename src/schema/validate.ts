import { Ajv2020, type ErrorObject, type Options } from "ajv/dist/2020.js";
import { getOwn } from "../core/json.ts";
import { ARGUMENT_LIMITS } from "../core/limits.ts";
import { withDeadline } from "./deadline.ts";
import { enforcedFormats } from "./formats.ts";
import { mapChildren, type Node, type Normal, SchemaFault, withDefs } from "./node.ts";
import { isLinear, regexOf } from "./pattern.ts";

/**
 * Gives `undefined` for a valid value, and otherwise everything that is wrong with it.
 * @throws SchemaFault if the check would take too long.
 */
export type Validator = (value: unknown) => readonly ErrorObject[] | undefined;

/** Ajv keys compiled patterns by their `toString`. A pattern that cannot be read refuses nothing. */
const regExp = Object.assign(
  (pattern: string) => regexOf(pattern) ?? { test: (): boolean => true, toString: (): string => `unread ${pattern}` },
  { code: "regexOf" },
);

const OPTIONS: Options = {
  strict: false,
  strictNumbers: true,
  logger: false,
  meta: false,
  validateSchema: false,
  addUsedSchema: false,
  allErrors: true,
  verbose: true,
  inlineRefs: false,
  // Without it, 0.07 is no multiple of 0.01.
  multipleOfPrecision: 6,
  code: { regExp, optimize: false },
};

/** Each validator has its own Ajv, which would otherwise keep every schema that it ever compiled. */
export function compileValidator({ root, defs, traits }: Pick<Normal, "root" | "defs" | "traits">): Validator {
  const ajv = new Ajv2020({ ...OPTIONS, ownProperties: traits.inheritedNames, formats: enforcedFormats() });
  const document = traits.inheritedNames
    ? withDefs(seeingProto(root), new Map([...defs].map(([ref, node]) => [ref, seeingProto(node)])))
    : withDefs(root, defs);
  const compiled = ajv.compile(document);
  const check: Validator = (value) => (compiled(value) ? undefined : (compiled.errors ?? []));
  const mayRunAway = traits.formats || !traits.patterns.every(isLinear) || (traits.unions && defs.size > 0);
  if (!mayRunAway) return check;
  // V8 compiles a function on its first call, which must not count against the deadline.
  check(null);
  return (value) => {
    const finished = withDeadline(ARGUMENT_LIMITS.validationMs, () => check(value));
    if (finished) return finished.value;
    throw new SchemaFault(
      "limit",
      `checking it against the schema's patterns took over ${ARGUMENT_LIMITS.validationMs} ms`,
    );
  };
}

/** Ajv skips a property named `__proto__`, but checks it under a pattern. */
function seeingProto(node: Node): Node {
  const copy = mapChildren(node, seeingProto);
  const proto = copy.properties && getOwn(copy.properties, "__proto__");
  return proto ? { ...copy, patternProperties: { ...copy.patternProperties, "^__proto__$": proto } } : copy;
}
