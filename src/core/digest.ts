import { createHash } from "node:crypto";

/** SHA-256 in hex, or its first `length` digits. Names, grants and stored files hold these, so it never changes. */
export const sha256 = (data: string | Uint8Array, length = 64): string =>
  createHash("sha256").update(data).digest("hex").slice(0, length);
