import {
  type Disposable,
  LanguageModelDataPart,
  LanguageModelTextPart,
  type LanguageModelTool,
  LanguageModelToolResult,
  lm,
} from "vscode";
import type { ContentBlock, ToolOutput } from "../../../src/core/content.ts";
import type { Bridge } from "./bridge.ts";
import { builtInTools, languageModelName } from "./built-ins.ts";

export const registerLanguageModelTools = (bridge: Bridge): Disposable[] =>
  builtInTools().map(({ name }) => lm.registerTool(languageModelName(name), toolFor(name, bridge)));

/**
 * VS Code's own confirmation is not used: `invoke` cannot tell whether it was shown or skipped by a setting, and it
 * cannot be raised once a call is running. The router asks through the panel.
 */
const toolFor = (name: string, bridge: Bridge): LanguageModelTool<unknown> => ({
  prepareInvocation: () => ({ invocationMessage: `Running \`${name}\`` }),
  async invoke({ input }, token) {
    const abort = new AbortController();
    const listener = token.onCancellationRequested(() => abort.abort());
    if (token.isCancellationRequested) abort.abort();
    const result = await bridge.run(name, input, "model", abort.signal).finally(() => listener.dispose());
    if (result.ok) return resultOf(result.value);
    // A result has no error flag, so a failure is thrown. VS Code passes on only the name and the message.
    throw Object.assign(new Error(result.error.message), { name: result.error.kind });
  },
});

const resultOf = ({ content, structuredContent }: ToolOutput): LanguageModelToolResult =>
  new LanguageModelToolResult([
    ...content.map(partOf),
    ...(structuredContent === undefined ? [] : [LanguageModelDataPart.json(structuredContent, "application/json")]),
  ]);

function partOf(block: ContentBlock): LanguageModelTextPart | LanguageModelDataPart {
  if ("data" in block) return new LanguageModelDataPart(Buffer.from(block.data, "base64"), block.mimeType);
  return new LanguageModelTextPart(block.type === "text" ? block.text : JSON.stringify(block));
}
