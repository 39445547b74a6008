import {
  closeSync,
  constants,
  copyFileSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  linkSync,
  openSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { codeOf } from "../core/errors.ts";
import type { Content, FileRights } from "./change.ts";
import type { Owner } from "./entry.ts";

/**
 * Makes `content`, whole and with its rights, at the unused `path`. A file whose bytes stay is linked and not copied,
 * where the file system can. Gives false if the process may not give it its owner.
 */
export function stage(path: string, content: Content): boolean {
  if (content.kind === "link") {
    symlinkSync(content.target, path);
    return true;
  }
  if (content.bytes === undefined) {
    if (tryLink(content.from, path)) return true;
    copyFileSync(content.from, path, constants.COPYFILE_EXCL);
  }
  // Private until it has its mode, so that a secret is never readable on the way.
  const descriptor = openSync(path, content.bytes ? "wx" : "r", content.mode === undefined ? 0o666 : 0o600);
  try {
    if (content.bytes) writeFileSync(descriptor, content.bytes);
    const owned = giveRights(descriptor, content);
    if (content.bytes) fsyncSync(descriptor);
    return owned;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Gives false where hard links cannot be had: across devices, on FAT, or to another user's file.
 * @throws EEXIST if `path` is taken.
 */
export function tryLink(existing: string, path: string): boolean {
  try {
    linkSync(existing, path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw error;
    return false;
  }
}

function giveRights(descriptor: number, { mode, owner }: FileRights): boolean {
  if (mode === undefined) return true;
  const stats = fstatSync(descriptor);
  const owned = !owner || (stats.uid === owner.uid && stats.gid === owner.gid) || tryChown(descriptor, owner);
  if (!owned) tryChown(descriptor, { uid: -1, gid: owner.gid });
  // A set-id bit would lend out the new owner's rights in place of the old one's.
  const wanted = owned ? mode : mode & 0o1777;
  if ((fstatSync(descriptor).mode & 0o7777) !== wanted) fchmodSync(descriptor, wanted);
  return owned;
}

function tryChown(descriptor: number, { uid, gid }: Owner): boolean {
  try {
    fchownSync(descriptor, uid, gid);
    return true;
  } catch (error) {
    if (["EPERM", "EINVAL", "ENOTSUP"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}
