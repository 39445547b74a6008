import { isUtf8 } from "node:buffer";
import { type Failure, fail, ok, type Result } from "../core/result.ts";

export const BOM = "\uFEFF";
const MAX_LINES = 5_000_000;
const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);

/** `legacy` is any 8-bit encoding. It is held as Latin-1, which gives every byte back whatever it stood for. */
export type Encoding = "utf8" | "legacy" | "utf16le" | "utf16be" | "binary";

/** A file's text without its byte order mark, from which its bytes can be made again exactly. */
export interface FileText {
  readonly text: string;
  readonly legacy: boolean;
  readonly bom: boolean;
}

export function encodingOf(bytes: Buffer): Encoding {
  const [a, b, c, d] = bytes;
  if (a === 0xff && b === 0xfe) return c === 0 && d === 0 ? "binary" : "utf16le";
  if (a === 0xfe && b === 0xff) return "utf16be";
  // Without a mark, ASCII in a wide encoding is also valid UTF-8.
  if ((a === 0 && c === 0) || (b === 0 && d === 0)) return "binary";
  if (isUtf8(bytes)) return "utf8";
  return bytes.includes(0) ? "binary" : "legacy";
}

export function decodeFile(path: string, bytes: Buffer): Result<FileText> {
  const encoding = encodingOf(bytes);
  if (encoding !== "utf8" && encoding !== "legacy") {
    const what = encoding === "binary" ? "binary, or text in a wide encoding" : "UTF-16 text";
    return fail("failed", `${path} is ${what}, which cannot be edited in place. Replace it whole, or use a command.`);
  }
  const bom = UTF8_BOM.equals(bytes.subarray(0, 3));
  const legacy = encoding === "legacy";
  const text = bytes.toString(legacy ? "latin1" : "utf8", bom ? 3 : 0);
  if (hasTooManyLines(text)) {
    return fail("limit", `${path} is over ${MAX_LINES} lines long, too long to edit. Use a command instead.`);
  }
  return ok({ text, legacy, bom });
}

function hasTooManyLines(text: string): boolean {
  if (text.length <= MAX_LINES) return false;
  return ["\n", "\r"].some((ending) => {
    let count = 0;
    for (let at = text.indexOf(ending); at !== -1 && count <= MAX_LINES; at = text.indexOf(ending, at + 1)) count++;
    return count > MAX_LINES;
  });
}

export function encodeFile({ text, legacy, bom }: FileText): Buffer {
  const bytes = Buffer.from(text, legacy ? "latin1" : "utf8");
  return bom && !text.startsWith(BOM) ? Buffer.concat([UTF8_BOM, bytes]) : bytes;
}

/** A whole file's text for reading, with its mark, or `undefined` if it is not text. */
export function displayText(bytes: Buffer): string | undefined {
  const encoding = encodingOf(bytes);
  if (encoding === "binary") return undefined;
  if (encoding === "legacy") return bytes.toString("latin1");
  return new TextDecoder(encoding.replace("utf", "utf-"), { ignoreBOM: true }).decode(bytes);
}

export const firstNonAscii = (text: string): string | undefined => /\P{ASCII}/u.exec(text)?.[0];

/**
 * Refuses new text that a legacy file cannot take: its bytes do not say which encoding to write. A character of the
 * text that the edit `matched` is safe, as it is written back as the byte that it was read from.
 */
export function unwritableText(path: string, file: FileText, added: string, matched: string): Failure | undefined {
  if (!file.legacy) return undefined;
  const known = new Set(matched);
  const character = [...new Set(added)].find((each) => firstNonAscii(each) && !known.has(each));
  if (character === undefined) return undefined;
  return fail(
    "failed",
    `${path} is not UTF-8, so "${character}" cannot be written in its encoding. ` +
      "Add only ASCII, or convert the file first, for example with iconv.",
  );
}

/** Refuses half of a surrogate pair, which would be written as U+FFFD or match half of a character. */
export function malformedText(what: string, text: string): Failure | undefined {
  if (!/\p{Surrogate}/u.test(text)) return undefined;
  return fail("invalid-arguments", `${what} holds half of a surrogate pair. Send the whole character.`);
}
