import { ConfigError, codeOf } from "./errors.ts";

/**
 * Loads a package that may be absent, or that a user's bundler must leave alone because it holds native code.
 * The specifier is a variable on purpose: bundlers follow only literals.
 * @throws ConfigError that names the install command.
 */
export async function importOptional<T>(specifier: string, neededFor: string, install = specifier): Promise<T> {
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ specifier)) as T;
  } catch (error) {
    if (codeOf(error) !== "ERR_MODULE_NOT_FOUND" && codeOf(error) !== "MODULE_NOT_FOUND") throw error;
    throw new ConfigError(`${neededFor} needs ${specifier}. Install it with: npm install ${install}`, { cause: error });
  }
}
