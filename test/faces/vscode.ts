import type { Editor } from "../vscode/editor.ts";
import type { Face } from "./face.ts";

const BUTTONS = { once: "Allow once", deny: "Deny" };

const inTask = (args: object, task?: string) => (task ? { ...args, task_id: task } : args);

/** Answers in the panel, as its user would, until the call has ended. */
async function answering<T>({ panel }: Editor, decision: keyof typeof BUTTONS, call: Promise<T>) {
  const button = panel.getByRole("button", { name: BUTTONS[decision] });
  const ended = call.then(
    () => true,
    () => true,
  );
  while (!(await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, 50))]))) {
    if (await button.isVisible().catch(() => false)) {
      await button.click();
      break;
    }
  }
  return call;
}

/** The result, read off the call's card. */
export async function shownOn(card) {
  await card.locator(".result > *").first().waitFor();
  const textsOf = (selector) => card.locator(selector).allTextContents();
  const [[status], [message], texts, [json]] = await Promise.all(
    [".status", ".error", ".text", ".structured"].map(textsOf),
  );
  if (status !== "done") return { ok: false, error: { kind: status, message } };
  const content = texts.map((text) => ({ type: "text", text }));
  return { ok: true, value: { content, ...(json && { structuredContent: JSON.parse(json) }) } };
}

export const panelFace = (editor: Editor): Face => ({
  async call(name, args, { decision, signal, task }) {
    const card = await editor.run(name, inTask(args, task));
    const cancel = () => card.getByRole("button", { name: "Cancel" }).click();
    if (signal?.aborted) await cancel();
    signal?.addEventListener("abort", cancel);
    return answering(editor, decision, shownOn(card));
  },
});

/** What a model gets: the built-ins from the manifest, and the others from the MCP server that VS Code starts. */
export async function languageModelFace(editor: Editor): Promise<Face> {
  const listed = new Set((await editor.ask("tools")).map(({ name }) => name));
  return {
    async call(name, args, { decision, signal, task }) {
      const tool = listed.has(`toolrack_${name}`) ? `toolrack_${name}` : `mcp_toolrack_${name}`;
      const invoked = editor.invoke(tool, inTask(args, task), signal).then(
        (parts) => {
          const content = parts.filter((part) => "text" in part).map(({ text }) => ({ type: "text", text }));
          const json = parts.find(({ mimeType }) => mimeType === "application/json");
          return { ok: true, value: { content, ...(json && { structuredContent: JSON.parse(atob(json.data)) }) } };
        },
        ({ name: kind, message }) => ({ ok: false, error: { kind, message } }),
      );
      return answering(editor, decision, invoked);
    },
  };
}
