import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every entry below `dir`, with its mode and its bytes as Latin-1. Links are not followed. */
export function treeOf(dir: string, prefix = "") {
  const tree: Record<string, { mode: number; content?: string; link?: string }> = {};
  for (const name of readdirSync(dir)) {
    const path = join(dir, name);
    const stats = lstatSync(path);
    tree[prefix + name] = {
      mode: stats.mode & 0o7777,
      ...(stats.isFile() && { content: readFileSync(path, "latin1") }),
      ...(stats.isSymbolicLink() && { link: readlinkSync(path) }),
    };
    if (stats.isDirectory()) Object.assign(tree, treeOf(path, `${prefix}${name}/`));
  }
  return tree;
}

/** The regular files below `dir`, decoded. */
export const filesOf = (dir: string, encoding: BufferEncoding = "utf8") =>
  Object.fromEntries(
    Object.entries(treeOf(dir)).flatMap(([path, { content }]) =>
      content === undefined ? [] : [[path, Buffer.from(content, "latin1").toString(encoding)]],
    ),
  );

export const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
