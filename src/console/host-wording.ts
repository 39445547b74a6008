import { sep } from "node:path";
import type { Result } from "../core/result.ts";
import type { Place } from "../hosts/descriptor.ts";

const wordsFrom = (folder: string): RegExp => new RegExp(`(?<=^|[\\s"(])${folder.replace(/\W/g, "\\$&")}`, "g");

/** A path or message as the page says it: with `./` and `~/`, and naming a control where the command has a flag. */
export function forPage(text: string, { home, cwd }: Place): string {
  const marks = new Map([
    [cwd + sep, `.${sep}`],
    [home + sep, `~${sep}`],
  ]);
  // The longer folder goes first, since one may hold the other.
  return [...marks]
    .sort(([a], [b]) => b.length - a.length)
    .reduce((said, [folder, mark]) => said.replace(wordsFrom(folder), mark), text)
    .replaceAll("use --replace", 'tick "Overwrite"');
}

export const worded = <T>(result: Result<T>, place: Place): Result<T> =>
  result.ok ? result : { ok: false, error: { ...result.error, message: forPage(result.error.message, place) } };
