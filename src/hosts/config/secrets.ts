import { getOwn, isObject, type JsonObject, type JsonValue } from "../../core/json.ts";
import type { Snapshot } from "./snapshot.ts";

const HIDDEN = "****";

const SECRET_NAME =
  /secret|passw|passphrase|credential|cookie|bearer|authorization|signature|(key|token)s?($|[^a-z])|(^|[^a-z])(pass|pwd|pat|auth|dsn|jwt|sig|webhook)($|[^a-z])/i;
/** Keys that name a variable, or count something. */
const HARMLESS_NAME = /^env_key$|_env_var$|^max\w*tokens$|token_?limit$/i;
const SECRET_GROUP = /^(secrets?|credentials?|(api[_-]?)?keys|tokens|passwords)$/i;
const VARIABLE_TABLE = /^(env|environment|headers|http_headers)$/;
const REFERENCE = /^(Bearer )?(\$\{[\w:]+\}|\$[A-Z_]+|\{env:\w+\})$/;

const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, "$1_$2")) && !HARMLESS_NAME.test(name);

const QUOTED = String.raw`""".*|'''.*|"(?:[^"\\]|\\.)*"?|'[^']*'?|\x60[^\x60]*\x60?`;
/** `name = `, `"name": `, `?name=` or `--name `, in a value or a comment as well. */
const NAMING = /(?<![\w.-])(?:(--?[\w-]+)(?:["']\s*,\s*|\s+)(?!["']?-)|([\w.-]+)\\?["']?\s*[:=]\s*)/g;
const NAMED_VALUE = new RegExp(
  String.raw`(?![[{])(?:${QUOTED}|\\"[^"]*"|(?:(?:Bearer|Basic|Token) +)?[^\s"',&]+)`,
  "y",
);
const LINE_LEAD = /^[\s#]*(export\s+)?$/;
const SHAPES: readonly RegExp[] = [
  /(?<=:\/\/)(?:[^\s/"']+|[^\s/"':]*:(?!\d+\/)[^\s"'@]+)(?=@)/g,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{6,}/g,
  /\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|gsk|xai)[-_][\w-]{8,}|\b(?:AIza|AKIA|eyJ)[\w.-]{12,}/g,
];
/** A long run of letters and digits is taken for a token wherever it stands, as in a webhook's path. */
const LONG_RUN = /[A-Za-z0-9+_]{24,}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi;

function hideNamed(line: string, variables: ReadonlySet<string>): string {
  let [shown, from] = ["", 0];
  for (const { 0: lead, 1: flag, 2: name, index } of line.matchAll(NAMING)) {
    if (index < from || !(isSecretName(flag ?? name ?? "") || variables.has(name ?? ""))) continue;
    NAMED_VALUE.lastIndex = index + lead.length;
    const rest = line.slice(index + lead.length);
    // An unquoted value that has the line to itself runs to its end, spaces and all.
    const isWholeLine = name && LINE_LEAD.test(line.slice(0, index)) && !/^["'`[{]/.test(rest);
    const value = isWholeLine ? rest : (NAMED_VALUE.exec(line)?.[0] ?? "");
    const quote = /^\\?["'`]/.exec(value)?.[0] ?? "";
    const bare = value.slice(quote.length, value.length - quote.length);
    if (/^(true|false|null|)$/.test(bare) || REFERENCE.test(bare)) continue;
    shown += line.slice(from, index + lead.length) + quote + HIDDEN + quote;
    from = index + lead.length + value.length;
  }
  return shown + line.slice(from);
}

/** Secrets that a line alone does not give away: one below its flag in a list, or one of many lines. */
function secretsIn(value: JsonValue, isSecret: boolean): readonly string[] {
  if (typeof value === "string") {
    const hides = (isSecret && !REFERENCE.test(value)) || value.includes("PRIVATE KEY");
    return hides ? [...value.split(/[\r\n]+/).map((line) => line.trim()), JSON.stringify(value).slice(1, -1)] : [];
  }
  if (Array.isArray(value)) {
    const isFlag = (item: unknown): boolean => typeof item === "string" && /^-[\w-]+$/.test(item) && isSecretName(item);
    return value.flatMap((item, at) => secretsIn(item, isSecret || (isFlag(value[at - 1]) && !/^--/.test(`${item}`))));
  }
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, item]) =>
    secretsIn(item, isSecret || (isObject(item) ? SECRET_GROUP.test(name) : isSecretName(name))),
  );
}

type Variable = readonly [name: string, value: JsonValue];

/** The entries of every table of variables or headers in `value`, at any depth. */
function variablesIn(value: JsonValue): readonly Variable[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) =>
    isObject(item) && VARIABLE_TABLE.test(name) ? Object.entries(item) : variablesIn(item),
  );
}

/** The host's own variables, as against a server's. */
const ownVariables = ({ format, data }: Snapshot): JsonObject =>
  format === "env" ? data : isObject(data.env) ? data.env : {};

/**
 * A variable's name does not say whether it is secret. So a server's are all hidden, and so are the host's own unless
 * they are what changes.
 */
function hiddenVariables(before: Snapshot, after: Snapshot): readonly (readonly [string, string])[] {
  const now = ownVariables(after);
  const unchanged = Object.entries(ownVariables(before)).filter(([name, value]) => getOwn(now, name) === value);
  const ofServers = [before, after].flatMap(({ data }) => Object.values(data).flatMap(variablesIn));
  return [...unchanged, ...ofServers].flatMap(([name, value]) =>
    typeof value === "string" && value.length >= HIDDEN.length ? [[name, value] as const] : [],
  );
}

/** Hides what looks secret in a line of either state of a config. It errs towards hiding. */
export function maskerFor(before: Snapshot, after: Snapshot): (line: string) => string {
  const variables = hiddenVariables(before, after);
  const names = new Set(variables.map(([name]) => name));
  // A value's later lines have no name before them.
  const manyLined = variables.flatMap(([, value]) => (/[\r\n]/.test(value) ? secretsIn(value, true) : []));
  const secrets = [...new Set([...manyLined, ...secretsIn(before.data, false), ...secretsIn(after.data, false)])]
    .filter((secret) => secret.length >= HIDDEN.length)
    .sort((a, b) => b.length - a.length);
  return (line) => {
    const known = secrets.reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), line);
    const shaped = SHAPES.reduce((shown, shape) => shown.replace(shape, HIDDEN), hideNamed(known, names));
    return shaped.replace(LONG_RUN, (run) => (/\d/.test(run) && /[a-z]/i.test(run) ? HIDDEN : run));
  };
}
