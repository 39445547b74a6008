import type { JsonValue } from "./json.ts";

/** MCP's content blocks. `data` and `blob` are base64. */
export type ContentBlock =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly data: string; readonly mimeType: string }
  | { readonly type: "audio"; readonly data: string; readonly mimeType: string }
  | {
      readonly type: "resource_link";
      readonly uri: string;
      readonly name: string;
      readonly description?: string;
      readonly mimeType?: string;
    }
  | {
      readonly type: "resource";
      readonly resource:
        | { readonly uri: string; readonly mimeType?: string; readonly text: string }
        | { readonly uri: string; readonly mimeType?: string; readonly blob: string };
    };

/** What a successful call gives. */
export interface ToolOutput {
  readonly content: readonly ContentBlock[];
  readonly structuredContent?: JsonValue;
}

export const textBlock = (text: string): ContentBlock => ({ type: "text", text });

/** The text blocks, joined by newlines. */
export const textOf = (content: readonly ContentBlock[]): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
