/** Compiles a schema's pattern. Unicode mode comes first; without it, JavaScript takes loose escapes such as `\_`. */
export function regexOf(pattern: string): RegExp | undefined {
  const inline = /^\(\?([ims]+)\)/.exec(pattern);
  const source = pattern
    .slice(inline?.[0].length ?? 0)
    .replace(/\(\?P<|\\[\s\S]/g, (token) => FOREIGN_SYNTAX.get(token) ?? token);
  const flags = inline?.[1] ?? "";
  const unicode = attempt(source, `${flags}u`);
  if (unicode) return unicode;
  const unescaped = source.replace(/\\([\s\S])/g, (all, char: string) =>
    /[\dA-Za-z^$\\.*+?()[\]{}|/]/.test(char) ? all : `\\u{${char.charCodeAt(0).toString(16)}}`,
  );
  // Outside Unicode mode `\p{L}` would silently mean the text "p{L}".
  const loose = hasUnicodeClass(source) ? undefined : attempt(source, flags);
  return loose ?? attempt(unescaped, `${flags}u`);
}

/** Python's and PCRE's spellings, which servers in those languages publish. */
const FOREIGN_SYNTAX = new Map([
  ["(?P<", "(?<"],
  ["\\A", "^"],
  ["\\Z", "$"],
  ["\\z", "$"],
]);

function attempt(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** The pattern with its character classes and escapes blanked, so that only its structure is left. */
const structureOf = (pattern: string): string =>
  pattern.replace(/\\([\s\S])|\[(?:\\[\s\S]|[^\]\\])*\]?/g, (all, char?: string) =>
    char && /[1-9bBk]/.test(char) ? all : "x",
  );

export const hasUnicodeClass = (pattern: string): boolean => /\\[pP]\{/.test(pattern);

export const hasLookaround = (pattern: string): boolean => /\(\?<?[=!]/.test(structureOf(pattern));

export const hasBackreferenceOrBoundary = (pattern: string): boolean => /\\[1-9bBk]/.test(structureOf(pattern));

/** True if every regex engine reads the pattern alike: it is plain ECMAScript, in Unicode mode. */
export const isPortable = (pattern: string): boolean => attempt(pattern, "u") !== undefined;

/** True only if matching takes linear time: anchored, with no group, no choice and one open repeat at most. */
export function isLinear(pattern: string): boolean {
  const structure = structureOf(pattern);
  return structure.startsWith("^") && !/[(|\\]/.test(structure) && (structure.match(/[*+?,]/g) ?? []).length <= 1;
}
