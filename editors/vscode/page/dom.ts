import type { FromPage } from "../src/messages.ts";

export type Send = (message: FromPage) => void;

type Child = Node | string | false | undefined;

/** The page's one way to make an element. A string becomes a text node, so foreign text is never read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** Text that may scroll, and so must be reachable by keyboard. */
export const block = (className: string, ...children: readonly Child[]): HTMLPreElement =>
  element("pre", { className, tabIndex: 0 }, ...children);

export const folded = (summary: string, ...children: readonly Child[]): HTMLDetailsElement =>
  element("details", {}, element("summary", {}, summary), ...children);

export const pretty = (value: unknown): string => JSON.stringify(value, undefined, 2) ?? "";
