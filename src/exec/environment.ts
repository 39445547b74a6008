import type { ShellOptions } from "../core/policy.ts";
import { shellCallOf } from "./policy/script.ts";

export type Environment = Readonly<Record<string, string>>;

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(KEY|TOKEN)S?($|[^A-Z])|(^|[^A-Z])(PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|JWT|WEBHOOK)($|[^A-Z])|_PWD$/i;

/** These hold a location or a setting's name, and programs break without them. */
const HARMLESS_NAME = /^(SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+)$/;

const SECRET_VALUE = /:\/\/[^\s/:@]*:[^\s/@]+@|-----BEGIN [A-Z ]*PRIVATE KEY|\bauthorization: /i;

const looksSecret = (name: string, value: string): boolean =>
  (SECRET_NAME.test(name) && !HARMLESS_NAME.test(name)) || SECRET_VALUE.test(value);

const namePattern = (glob: string): RegExp => new RegExp(`^${glob.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`);

/** The harness's variables without those that look like secrets, and then `defaults` and the harness's own choices. */
export function commandEnvironment(
  { allowEnv = [], env }: ShellOptions,
  defaults: Environment = {},
  inherited: NodeJS.ProcessEnv = process.env,
): Environment {
  const allowed = allowEnv.map(namePattern);
  const kept: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(inherited)) {
    if (!looksSecret(name, value) || allowed.some((pattern) => pattern.test(name))) kept[name] = value;
  }
  // With the server's own token, a command could answer its own approvals.
  delete kept.TOOLRACK_TOKEN;
  // Git refuses to start if one of the settings that it was told to count is missing.
  if (Object.keys(inherited).some((name) => name.startsWith("GIT_CONFIG_VALUE_") && !(name in kept))) {
    delete kept.GIT_CONFIG_COUNT;
  }
  return { ...kept, ...defaults, ...env };
}

/**
 * Many systems' login profiles replace PATH, which would lose the harness's toolchain or virtual environment.
 * This has a login shell put `path` back in front. The script keeps its line numbers.
 */
export function keepingPath(
  argv: readonly string[],
  path: string | undefined,
): { readonly argv: readonly string[]; readonly env: Environment } {
  const call = shellCallOf(argv);
  if (!call?.login || !path) return { argv, env: {} };
  const script = `PATH="$TOOLRACK_PATH:$PATH"; unset TOOLRACK_PATH; ${call.script}`;
  return { argv: argv.with(call.scriptIndex, script), env: { TOOLRACK_PATH: path } };
}
