// What every provider wire does to a result before it writes it in its own syntax.
import { type ContentBlock, type ToolOutput, textBlock } from "../core/content.ts";
import { type ImageType, sniffImageType } from "../core/image-type.ts";
import { jsonEqual } from "../core/json.ts";
import { ok, type Result } from "../core/result.ts";

/** The lowest limit among the providers for one image, in base64 characters. */
const MAX_IMAGE_LENGTH = 5 * 1024 * 1024;

/** Saves bytes that no model can be shown, and gives the file's path. */
export type SaveBytes = (bytes: Buffer, mimeType: string) => string | undefined;

/**
 * A result as text and showable images only. Structured content joins the text unless the text already holds it,
 * and anything else becomes a visible notice.
 */
export function forModel(result: Result<ToolOutput>, save: SaveBytes): Result<ToolOutput> {
  if (!result.ok) {
    const { content } = result.error;
    if (!content) return result;
    const blocks = content.flatMap((block) => showable(block, save));
    const message = [
      result.error.message,
      ...blocks.flatMap((block) => (block.type === "text" ? block.text : [])),
    ].join("\n");
    return {
      ok: false,
      error: { ...result.error, message, content: blocks.filter((block) => block.type === "image") },
    };
  }
  const { content, structuredContent } = result.value;
  const blocks = content.flatMap((block) => showable(block, save));
  if (structuredContent !== undefined && !holds(blocks, structuredContent))
    blocks.push(textBlock(JSON.stringify(structuredContent)));
  return ok({ content: blocks });
}

function holds(blocks: readonly ContentBlock[], structured: unknown): boolean {
  const texts = blocks.flatMap((block) => (block.type === "text" ? block.text : []));
  const json = JSON.stringify(structured);
  // Servers often wrap their text or their list as the one field of an object.
  const fields = typeof structured === "object" && structured !== null ? Object.values(structured) : [];
  const forms = fields.length === 1 && !Array.isArray(structured) ? [structured, fields[0]] : [structured];
  return texts.some(
    (text) =>
      text === json || forms.some((form) => text === form || (typeof form === "object" && parsesTo(text, form))),
  );
}

function parsesTo(text: string, value: unknown): boolean {
  try {
    return jsonEqual(JSON.parse(text), value);
  } catch {
    return false;
  }
}

function showable(block: ContentBlock, save: SaveBytes): ContentBlock[] {
  switch (block.type) {
    case "text":
      return block.text === "" ? [] : [block];
    case "image":
    case "audio":
      return [fromBytes(block.data, block.mimeType, "", save)];
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return [textBlock(`Resource ${resource.uri}:\n${resource.text}`)];
      return [fromBytes(resource.blob, resource.mimeType ?? "application/octet-stream", ` from ${resource.uri}`, save)];
    }
    case "resource_link":
      return [
        textBlock(
          `Link to the resource "${block.name}": ${block.uri}${block.description ? `\n${block.description}` : ""}`,
        ),
      ];
    default:
      return [textBlock(JSON.stringify(block))];
  }
}

function fromBytes(base64: string, declared: string, from: string, save: SaveBytes): ContentBlock {
  const bytes = Buffer.from(String(base64).replace(/^data:[^,]{0,100},/, ""), "base64");
  const mimeType = sniffImageType(bytes);
  if (mimeType && Math.ceil(bytes.length / 3) * 4 <= MAX_IMAGE_LENGTH)
    return { type: "image", mimeType, data: bytes.toString("base64") };
  if (/^text\/|[/+](xml|json)\b/.test(declared))
    return textBlock(`Content${from} (${declared}):\n${bytes.toString("utf8")}`);
  const path = save(bytes, mimeType ?? declared);
  const why = mimeType ? "are too large to show" : "cannot be shown here";
  return textBlock(
    `[${bytes.length} bytes of ${mimeType ?? declared}${from} ${why}.${path ? ` They are saved in ${path}` : ""}]`,
  );
}

export type Piece =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly mimeType: ImageType; readonly data: string };

/**
 * The pieces of a result that `forModel` made. There is always one, and no text is blank, as several providers insist.
 * `flagged` says that the wire has an error flag; without one, the text says that the call failed.
 */
export function piecesOf(result: Result<ToolOutput>, flagged: boolean): Piece[] {
  const blocks = (result.ok ? result.value.content : (result.error.content ?? [])) as readonly Piece[];
  const pieces = blocks.flatMap((block): Piece[] =>
    block.type === "image"
      ? [block]
      : block.text.trim() === ""
        ? []
        : [{ type: "text", text: block.text.toWellFormed() }],
  );
  if (result.ok) return pieces.length > 0 ? pieces : [{ type: "text", text: "(no output)" }];
  const message = result.error.message.trim() === "" ? "The call failed." : result.error.message.toWellFormed();
  return [{ type: "text", text: flagged ? message : `Error (${result.error.kind}): ${message}` }, ...pieces];
}

export const textIn = (pieces: readonly Piece[]): string =>
  pieces.flatMap((piece) => (piece.type === "text" ? piece.text : [])).join("\n");

export const imagesIn = (pieces: readonly Piece[]): Extract<Piece, { type: "image" }>[] =>
  pieces.filter((piece) => piece.type === "image");

export const dataUrl = ({ mimeType, data }: Extract<Piece, { type: "image" }>): string =>
  `data:${mimeType};base64,${data}`;
