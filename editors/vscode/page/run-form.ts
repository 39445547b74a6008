import type { Catalog, ToolEntry } from "../src/messages.ts";
import { block, element, folded, pretty, type Send } from "./dom.ts";

const BLANKS: Readonly<Record<string, unknown>> = {
  string: "",
  number: 0,
  integer: 0,
  boolean: false,
  array: [],
  object: {},
};

/** The required arguments, blank. */
function outlineOf({ inputSchema }: ToolEntry): string {
  const properties = (inputSchema.properties ?? {}) as Record<string, { readonly type?: unknown } | undefined>;
  const required: string[] = Array.isArray(inputSchema.required) ? inputSchema.required : [];
  return pretty(Object.fromEntries(required.map((key) => [key, BLANKS[String(properties[key]?.type)] ?? null])));
}

export function runForm(send: Send): { readonly root: HTMLElement; show(catalog: Catalog): void } {
  let tools: readonly ToolEntry[] = [];
  /** What the user typed for each tool. */
  const drafts = new Map<string, string>();
  const notices = element("div", { role: "status" });
  const picker = element("select", { id: "tool", onchange: () => describe() });
  const description = element("p", { className: "description" });
  const schema = block("schema");
  const input = element("textarea", {
    id: "arguments",
    rows: 4,
    spellcheck: false,
    oninput: () => drafts.set(picker.value, input.value),
    onkeydown(event) {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      run.click();
    },
  });
  const run = element(
    "button",
    { disabled: true, onclick: () => send({ type: "run", tool: picker.value, arguments: input.value }) },
    "Run",
  );

  function describe(): void {
    const tool = tools.find(({ name }) => name === picker.value);
    const text = drafts.get(picker.value) ?? (tool ? outlineOf(tool) : "");
    description.textContent = tool?.description ?? "";
    schema.textContent = pretty(tool?.inputSchema);
    if (input.value !== text) input.value = text;
    run.disabled = !tool;
  }

  return {
    root: element(
      "section",
      { className: "form", ariaLabel: "Run a tool" },
      element("h2", {}, "Run a tool"),
      notices,
      element("label", { htmlFor: picker.id }, "Tool"),
      picker,
      description,
      element("label", { htmlFor: input.id }, "Arguments (JSON)"),
      input,
      element("div", { className: "row" }, run, element("span", { className: "quiet" }, "Ctrl/⌘ + Enter")),
      folded("Schema", schema),
    ),
    show(catalog) {
      const chosen = picker.value;
      tools = catalog.tools;
      notices.replaceChildren(...catalog.notices.map((text) => element("p", { className: "notice" }, text)));
      picker.replaceChildren(...tools.map(({ name }) => new Option(name, name, false, name === chosen)));
      describe();
    },
  };
}
