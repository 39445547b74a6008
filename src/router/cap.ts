import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ContentBlock, type ToolOutput, textBlock } from "../core/content.ts";
import { ok, type Result } from "../core/result.ts";
import { boundaryAfter, boundaryBefore } from "../core/utf8.ts";
import type { Workspace } from "../handlers/host.ts";

const textIn = (block: ContentBlock): string | undefined =>
  block.type === "text"
    ? block.text
    : block.type === "resource" && "text" in block.resource
      ? block.resource.text
      : undefined;

/** Keeps a result's text within `limits.resultBytes`. Structured content is for programs, and stays whole. */
export function capped(result: Result<ToolOutput>, workspace: Workspace): Result<ToolOutput> {
  // No character of a JavaScript string takes more than three bytes.
  const surelyFits = workspace.limits.resultBytes / 3;
  if (!result.ok) {
    const { message } = result.error;
    return message.length <= surelyFits
      ? result
      : { ok: false, error: { ...result.error, message: cut(message, workspace) } };
  }
  const { content } = result.value;
  let length = 0;
  for (const block of content) length += (textIn(block)?.length ?? 0) + 1;
  if (length <= surelyFits) return result;
  const whole = content.flatMap((block) => textIn(block) ?? []).join("\n");
  const kept = cut(whole, workspace);
  if (kept === whole) return result;
  return ok({ ...result.value, content: [textBlock(kept), ...content.filter((block) => textIn(block) === undefined)] });
}

function cut(text: string, workspace: Workspace): string {
  const limit = workspace.limits.resultBytes;
  if (Buffer.byteLength(text) <= limit) return text;
  const bytes = Buffer.from(text);
  const path = saveBytes(bytes, "text/plain", workspace);
  const where = path === undefined ? "The temporary folder is full or unwritable" : `The whole result is in ${path}`;
  const notice = (missing: number): string => `\n[... ${missing} of ${bytes.length} bytes omitted. ${where} ...]\n`;
  // The notice counts toward the cap, unless the cap is so small that it would crowd out the text.
  const half = Math.floor(Math.max(limit - Buffer.byteLength(notice(bytes.length)), limit / 2) / 2);
  const headEnd = boundaryBefore(bytes, half);
  const tailStart = boundaryAfter(bytes, bytes.length - half);
  return bytes.toString("utf8", 0, headEnd) + notice(tailStart - headEnd) + bytes.toString("utf8", tailStart);
}

/** Saves bytes in the conversation's temporary folder. Gives `undefined` if they cannot be written. */
export function saveBytes(bytes: Buffer, mimeType: string, workspace: Workspace): string | undefined {
  const extension = mimeType === "text/plain" ? "txt" : (/\/([a-z\d]{1,8})$/.exec(mimeType)?.[1] ?? "bin");
  try {
    const path = join(workspace.tempDir(), `result-${randomUUID().slice(0, 8)}.${extension}`);
    // Commands may write in this folder, so never follow what is already there.
    writeFileSync(path, bytes, { flag: "wx", mode: 0o600 });
    return path;
  } catch {
    return undefined;
  }
}
