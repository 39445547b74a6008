// RFC 8785. The library writes the text; what it would silently drop or mangle is refused first.
import canonicalize from "canonicalize";
import { isObject } from "../core/json.ts";
import { type Failure, fail, ok, type Result } from "../core/result.ts";

const MAX_DEPTH = 1000;

/**
 * Writes plain JSON in its one canonical form. A property that is `undefined` counts as absent. Anything else that
 * JSON cannot hold, such as a `Map`, a `Date`, `NaN` or a lone surrogate, gives an error that names its place.
 *
 * @example
 * encodeCanonicalJson({ b: 1e21, a: [1.0] }); // { ok: true, value: '{"a":[1],"b":1e+21}' }
 */
export function encodeCanonicalJson(value: unknown): Result<string> {
  return faultIn(value, [], new Set()) ?? ok(canonicalize(value) as string);
}

/** For answers, which must go out whatever a tool put in them. A lone surrogate becomes U+FFFD, as it would in UTF-8. */
export function answerJson(value: object): string {
  const exact = encodeCanonicalJson(value);
  if (exact.ok) return exact.value;
  const text = JSON.stringify(value, wellFormed);
  const mended = encodeCanonicalJson(JSON.parse(text));
  return mended.ok ? mended.value : text;
}

function wellFormed(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return String(value);
  if (!isObject(value) || Object.keys(value).every((key) => key.isWellFormed())) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toWellFormed(), item]));
}

function faultIn(value: unknown, path: (string | number)[], ancestors: Set<object>): Failure | undefined {
  if (value === null || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : notJson(path, `is ${value}`);
  if (typeof value === "string") return value.isWellFormed() ? undefined : notJson(path, "holds a lone surrogate");
  if (typeof value !== "object") return notJson(path, value === undefined ? "is undefined" : `is a ${typeof value}`);
  if (ancestors.has(value)) return notJson(path, "contains itself");
  if (path.length >= MAX_DEPTH) return fail("limit", `The value nests deeper than ${MAX_DEPTH} levels.`);
  const isList = Array.isArray(value);
  const prototype: unknown = Object.getPrototypeOf(value);
  // Not a comparison with Object.prototype, which would refuse the objects of another realm.
  if (!isList && prototype !== null && Object.getPrototypeOf(prototype) !== null)
    return notJson(path, `is an instance of ${value.constructor?.name || "a class"}`);
  if ("toJSON" in value && typeof value.toJSON === "function") return notJson(path, "has a toJSON method");
  ancestors.add(value);
  for (const [key, item] of isList ? value.entries() : Object.entries(value)) {
    if (item === undefined && !isList) continue;
    path.push(key);
    const fault = faultIn(key, path, ancestors) ?? faultIn(item, path, ancestors);
    if (fault) return fault;
    path.pop();
  }
  ancestors.delete(value);
  return undefined;
}

function notJson(path: readonly (string | number)[], why: string): Failure {
  const place = path.length === 0 ? "it" : JSON.stringify(path.join("."));
  return fail("invalid-arguments", `The value is not plain JSON: ${place} ${why}.`);
}
