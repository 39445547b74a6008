import { execFile } from "node:child_process";
import { importOptional } from "../../core/optional-import.ts";
import { fail, ok, type Result } from "../../core/result.ts";

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
/** A glob overrides the ignore rules, so one that matches everything would search `.git` and `node_modules`. */
const MATCHES_ALL = /^(\*\*\/)?(\*\*?|\*\.\*)?$/;

export interface Search {
  /** Without it, every file that would be searched is a match. */
  readonly pattern: string | undefined;
  readonly include: string | undefined;
  readonly path: string;
  /** The folder that `include` is relative to. */
  readonly cwd: string;
}

export interface Matches {
  readonly paths: readonly string[];
  /** True if some files could not be read. */
  readonly partial: boolean;
}

/** The packaged binary is missing from a user's bundle, and on platforms that it was not built for. */
const ripgrepPath = (): Promise<string> =>
  importOptional<{ rgPath: string }>("@vscode/ripgrep", "grep_files").then(
    ({ rgPath }) => rgPath,
    () => "rg",
  );

/** The files that match, in no order. */
export async function ripgrep(search: Search, signal: AbortSignal): Promise<Result<Matches>> {
  const { pattern, include = "", path, cwd } = search;
  if (`${pattern}${include}`.includes("\0")) return fail("invalid-arguments", "Write a NUL character as \\x00.");
  const program = await ripgrepPath();
  const flags = ["--no-config", "--no-messages", "--null", "--crlf"];
  const argv = [
    ...flags,
    ...(pattern === undefined ? ["--files"] : ["--files-with-matches", "--regexp", pattern]),
    ...(MATCHES_ALL.test(include) ? [] : ["--glob", include.replace(/^\.\//, "/")]),
    "--",
    path,
  ];
  return new Promise((resolve) => {
    execFile(program, argv, { cwd, signal, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES }, (error, out, err) => {
      resolve(outcome(error?.code ?? (error ? (error.killed ? "timeout" : String(error.signal)) : 0), out, err.trim()));
    });
  });
}

function outcome(code: string | number, stdout: string, stderr: string): Result<Matches> {
  const narrow = "Narrow it with path or include.";
  if (code === "ABORT_ERR") return fail("cancelled", "The search was cancelled.");
  if (code === "timeout") return fail("timeout", `The search took over ${TIMEOUT_MS / 1000} seconds. ${narrow}`);
  if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return fail("limit", `Too many files match. ${narrow}`);
  if (code === "ENOENT") {
    return fail("failed", "grep_files needs ripgrep. Put rg on PATH, or run: npm install @vscode/ripgrep");
  }
  if (typeof code === "string" || code > 2) return fail("failed", `ripgrep failed (${code}). ${stderr}`.trim());
  // Exit code 2 is any error. `--no-messages` keeps those about single files off stderr.
  if (code === 2 && stdout === "" && stderr !== "") {
    return fail("invalid-arguments", `ripgrep refused the pattern or the glob. Correct it and call again.\n${stderr}`);
  }
  return ok({ paths: stdout.split("\0").slice(0, -1), partial: code === 2 });
}
