import { readFile } from "node:fs/promises";
import type { OutgoingHttpHeaders } from "node:http";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export interface PageFile {
  readonly headers: OutgoingHttpHeaders;
  readonly bytes: Buffer;
}

/** Only our own script and style run, markup cannot be made from a string, and nothing is fetched from elsewhere. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data:",
  "media-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

const FILES = [
  { path: "/", name: "index.html", type: "text/html" },
  { path: "/main.js", name: "main.js", type: "text/javascript" },
  { path: "/style.css", name: "style.css", type: "text/css" },
  { path: "/icon.svg", name: "icon.svg", type: "image/svg+xml" },
];

/** The built page, by the path that serves each file. No request ever names a file on disk. */
export async function readPageFiles(): Promise<ReadonlyMap<string, PageFile>> {
  const folder = join(dirname(createRequire(import.meta.url).resolve("toolrack/package.json")), "dist/console/page");
  const files = new Map<string, PageFile>();
  for (const { path, name, type } of FILES) {
    const bytes = await readFile(join(folder, name));
    const headers = { ...HEADERS, "content-type": `${type}; charset=utf-8`, "content-length": bytes.length };
    files.set(path, { headers, bytes });
  }
  return files;
}
