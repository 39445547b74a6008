import type { Server } from "./descriptor.ts";
import { hasReference } from "./variables.ts";

const STARS = "****";
const SECRET_FLAG = /^(-*[\w-]*(?:key|token|secret|pass|auth|credential)[\w-]*)(?:(?:=|: ?)(.+))?$/i;

/** A long key keeps its last four characters, so that two can be told apart. */
export const maskKey = (key: string): string => (key.length >= 20 ? STARS + key.slice(-4) : STARS);

/** A password, a query's values, and a path segment that is long enough to be a key. */
export function secretsInUrl(url: string): string[] {
  const places =
    /^[a-z][\w+.-]*:\/\/(?:[^/:@]*:)?([^/]*)@|[?&][^=&#]*=([^&#]+)|\/(?=[\w=-]*\d)([\w=-]{24,})(?=$|[/?])/gi;
  return url.includes("://") ? [...url.matchAll(places)].flatMap((found) => found.slice(1).filter(Boolean)) : [];
}

function secretsInArgs(args: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    const [, name, value] = SECRET_FLAG.exec(arg) ?? [];
    const next = args[index + 1];
    const following = name?.startsWith("-") && next !== undefined && !next.startsWith("-") ? [next] : [];
    return [...(value === undefined ? following : [value]), ...secretsInUrl(arg)];
  });
}

/** A reference to a variable is no secret. */
const isLiteral = (value: string): boolean => !hasReference(value) || value.replace(/\$?\{[\w:]+\}/g, "").length > 8;

/** A name does not say whether its value is secret, so every value of `env` and `headers` counts. */
export const secretsOf = ({ env = {}, headers = {}, url = "", args = [] }: Server): string[] =>
  [...Object.values(env), ...Object.values(headers), ...secretsInUrl(url), ...secretsInArgs(args)].filter(isLiteral);

/** Hides each secret wherever it stands as a word, as it is or as a string literal spells it. */
export function maskerOf(secrets: readonly string[]): (text: string) => string {
  // Hiding anything shorter would mangle the text around it.
  const forms = secrets
    .filter((secret) => secret.length >= 4)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  if (forms.length === 0) return (text) => text;
  const escaped = forms.sort((a, b) => b.length - a.length).map((form) => form.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${escaped.join("|")})(?![A-Za-z0-9])`, "g");
  return (text) => text.replace(pattern, maskKey);
}

export const maskUrl = (url: string): string => maskerOf(secretsInUrl(url).filter(isLiteral))(url);

export function maskServer(server: Server): Server {
  const { args, env, headers, url } = server;
  const values = (table: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(table).map(([name, value]) => [name, isLiteral(value) ? maskKey(value) : value]));
  return {
    ...server,
    ...(args && { args: args.map(maskerOf(secretsInArgs(args).filter(isLiteral))) }),
    ...(env && { env: values(env) }),
    ...(headers && { headers: values(headers) }),
    ...(url && { url: maskUrl(url) }),
  };
}
