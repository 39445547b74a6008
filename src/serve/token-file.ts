import { ConfigError, messageOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { fail, ok, type Result } from "../core/result.ts";
import { readUserData } from "../files/user-data.ts";
import { type Grant, grantOf, isNameList } from "./credentials.ts";

export interface TokenFile {
  /** For `auth`. */
  readonly tokens: Readonly<Record<string, Grant>>;
  /** For `router`. */
  readonly roles: Readonly<Record<string, readonly string[]>>;
}

const FIELDS = ["version", "roles", "tokens"];

/**
 * Reads a JSON or YAML file that maps tokens to roles, and roles to scopes.
 *
 * @example
 * const file = await readTokenFile("tokens.yaml");
 * if (file.ok) await serve(registry, { http, auth: { tokens: file.value.tokens }, router: { roles: file.value.roles } });
 */
export async function readTokenFile(path: string): Promise<Result<TokenFile>> {
  const data = await readUserData(path);
  if (!data.ok) return data;
  try {
    return ok(tokenFileOf(data.value));
  } catch (error) {
    return fail("failed", `${path}: ${messageOf(error)}`);
  }
}

function tokenFileOf(data: unknown): TokenFile {
  if (!isObject(data) || data.version === undefined)
    throw new ConfigError('A token file is an object with "version": 1, "roles" and "tokens".');
  if (data.version !== 1) throw new ConfigError('"version" must be the number 1: this release reads only version 1.');
  // The stray key is not quoted, since it is most likely a token that lost its indent.
  if (Object.keys(data).some((key) => !FIELDS.includes(key)))
    throw new ConfigError(`The top level takes only ${FIELDS.join(", ")}. Is a token outside "tokens"?`);
  const { roles = {}, tokens } = data;
  if (!isObject(roles) || !Object.values(roles).every(isNameList))
    throw new ConfigError('"roles" must map each role to a list of scopes.');
  if (!isObject(tokens) || Object.keys(tokens).length === 0)
    throw new ConfigError('"tokens" must map at least one token to a role.');
  const grants = Object.entries(tokens).map(([token, given], index): [string, Grant] => {
    const label = `Token ${index + 1}`;
    // YAML reads a bare key such as 0123 or 12e3 as a number, and gives back other text.
    if (Number.isFinite(Number(token))) throw new ConfigError(`${label} reads as a number. Put letters in it.`);
    const grant = grantOf(typeof given === "string" || Array.isArray(given) ? { role: given } : given, label);
    if (grant.role === undefined && !grant.scopes) throw new ConfigError(`${label} needs a role or scopes.`);
    const names = Object.keys(roles);
    if ([grant.role ?? []].flat().some((role) => !names.includes(role)))
      throw new ConfigError(`${label} has a role that "roles" lacks. The roles are: ${names.join(", ") || "none"}.`);
    return [token, grant];
  });
  return { tokens: Object.fromEntries(grants), roles: roles as TokenFile["roles"] };
}
