import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { codeOf } from "../core/errors.ts";
import type { SandboxPolicy } from "../core/policy.ts";

export const MAX_LINKS = 40;

/**
 * The real path that the operating system would reach by opening `path` from `cwd`. It need not exist:
 * a dangling link resolves to its target, and `..` applies after the link before it, as the kernel does.
 * @throws a system error for a loop of links or a folder that cannot be searched.
 */
export function resolveReal(cwd: string, path: string, links = 0): string {
  const full = isAbsolute(path) ? path : `${cwd}${sep}${path}`;
  try {
    return realpathSync.native(full);
  } catch (error) {
    const missing = codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";
    if (!missing || links > MAX_LINKS || dirname(full) === full) throw error;
  }
  const parent = resolveReal(cwd, dirname(full), links);
  const entry = join(parent, basename(full));
  const target = linkTarget(entry);
  return target === undefined ? entry : resolveReal(dirname(entry), target, links + 1);
}

/** Like `resolveReal`, but a link in the last place is not followed: this is the entry that a delete or rename touches. */
export function resolveEntry(cwd: string, path: string): string {
  return resolve(resolveReal(cwd, dirname(path)), basename(path));
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** True for `root` itself and anything below it. Both are resolved paths. */
export function isInside(root: string, path: string): boolean {
  const way = relative(root, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Why the policy forbids writing the resolved `path`, or `undefined` if it allows that. */
export function writeRefusal(policy: SandboxPolicy, path: string): string | undefined {
  if (policy.mode === "danger-full-access") return undefined;
  if (policy.mode === "read-only") return `${path} cannot be written in a read-only sandbox`;
  const roots = policy.writableRoots.filter((root) => isInside(root, path));
  if (roots.length === 0) return `${path} is outside the workspace`;
  const isGitData = (root: string): boolean =>
    relative(root, path).toLowerCase().split(sep).includes(".git") || isInside(resolveReal(root, ".git"), path);
  return roots.every(isGitData) ? `${path} is inside .git, which is read-only` : undefined;
}
