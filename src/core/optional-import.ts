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
    throw missingPackage(error, specifier, neededFor, install);
  }
}

/** The error to throw for a failed import: one that names the install command, if the package is what is missing. */
export function missingPackage(error: unknown, specifier: string, neededFor: string, install = specifier): unknown {
  if (codeOf(error) !== "ERR_MODULE_NOT_FOUND" && codeOf(error) !== "MODULE_NOT_FOUND") return error;
  return new ConfigError(`${neededFor} needs ${specifier}. Install it with: npm install ${install}`, { cause: error });
}
