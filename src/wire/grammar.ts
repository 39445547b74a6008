import { hasLookaround } from "../schema/pattern.ts";
import type { FreeformSpec } from "../spec/tool-spec.ts";

export type Grammar = NonNullable<FreeformSpec["grammar"]>;

/** A Lark string, a comment, or a regular expression with its source captured. */
const LARK_TOKEN = /"(?:\\.|[^"\\\n])*"|\/\/.*|\/((?:\\.|[^/\\\n])+)\//g;

const LARK_REFUSED: readonly (readonly [string, RegExp])[] = [
  ["%declare", /^[ \t]*%declare\b/m],
  ["an import from outside the common set", /^[ \t]*%import[ \t]+(?![ \t]|common\b)/m],
  ["a terminal priority", /^[ \t]*_?[A-Z][A-Z\d_]*\.-?\d+[ \t]*:/m],
  ["a template", /^[ \t]*[?!]?\w+\{[^}\n]*\}(\.-?\d+)?[ \t]*:/m],
];

function refusedInRegex(source: string): string | undefined {
  if (hasLookaround(source)) return "a lookaround";
  const structure = source.replace(/\\[pPux]\{[^}]*\}|\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]?/g, "x");
  return /[*+?}]\?/.test(structure) ? "a lazy quantifier" : undefined;
}

/** The first thing in a grammar over which OpenAI would refuse the request. */
export function refusedInGrammar({ syntax, definition }: Grammar): string | undefined {
  if (syntax === "regex") return refusedInRegex(definition);
  for (const [, source] of definition.matchAll(LARK_TOKEN)) {
    const refused = source && refusedInRegex(source);
    if (refused) return refused;
  }
  const outline = definition.replace(LARK_TOKEN, "");
  return LARK_REFUSED.find(([, pattern]) => pattern.test(outline))?.[0];
}

/** A grammar in words, for a wire that cannot carry it. */
export const describeGrammar = ({ syntax, definition }: Grammar): string =>
  `The input must match this ${syntax === "lark" ? "Lark grammar" : "regular expression"}:\n${definition.trim()}`;
