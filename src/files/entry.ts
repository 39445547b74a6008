import { type BigIntStats, closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync } from "node:fs";
import { codeOf } from "../core/errors.ts";

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

interface Existing {
  readonly mode: number;
  readonly owner: Owner;
  /** The device and inode. */
  readonly identity: string;
  /** Changes when the entry is written, replaced or given another mode, and not when it gains a hard link. */
  readonly stamp: string;
}

export interface FileEntry extends Existing {
  readonly kind: "file";
  readonly size: number;
  readonly hardLinks: number;
  /** Present once the file has been read. */
  readonly bytes?: Buffer;
}

/** What one path held at one moment. A link is the link itself, and `special` is a pipe, socket or device. */
export type Entry =
  | { readonly kind: "absent" }
  | FileEntry
  | (Existing & { readonly kind: "link"; readonly target: string })
  | (Existing & { readonly kind: "folder" })
  | (Existing & { readonly kind: "special" });

/** The largest file whose content can be edited. Files of any size can be moved and deleted. */
export const MAX_FILE_BYTES = 64 * 2 ** 20;

export const ABSENT = { kind: "absent" } as const;

/** @throws a system error, unless it only says that nothing is there. */
export function entryAt(path: string): Entry {
  const stats = statsAt(path);
  if (!stats) return ABSENT;
  const identity = `${stats.dev}:${stats.ino}`;
  const existing = {
    mode: Number(stats.mode) & 0o7777,
    owner: { uid: Number(stats.uid), gid: Number(stats.gid) },
    identity,
    stamp: [identity, stats.size, stats.mtimeNs, stats.mode, stats.uid, stats.gid].join(":"),
  };
  if (stats.isFile()) return { kind: "file", ...existing, size: Number(stats.size), hardLinks: Number(stats.nlink) };
  if (stats.isSymbolicLink()) return { kind: "link", ...existing, target: readlinkSync(path) };
  return { kind: stats.isDirectory() ? "folder" : "special", ...existing };
}

function statsAt(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Reads a regular file. Should a link or a pipe have taken its place, this neither follows it nor waits on it. */
export function bytesAt(path: string): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Whether `now` is as good as `before`. A file that was read is compared by content, since clocks tick coarsely. */
export function isUnchanged(path: string, before: Entry, now: Entry): boolean {
  if (before.kind === "link" && now.kind === "link") return before.target === now.target;
  if (before.kind !== "file" || now.kind !== "file") return before.kind === now.kind;
  if (!before.bytes) return before.stamp === now.stamp;
  const sameRights =
    before.mode === now.mode && before.owner.uid === now.owner.uid && before.owner.gid === now.owner.gid;
  return sameRights && before.bytes.length === now.size && before.bytes.equals(bytesAt(path));
}
