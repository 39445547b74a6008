import { messageOf } from "../core/errors.ts";
import { ARGUMENT_LIMITS } from "../core/limits.ts";
import { ok, type Result } from "../core/result.ts";

export const TOO_BIG = `is an integer beyond ±${Number.MAX_SAFE_INTEGER}, which cannot be passed on exactly`;

const refuse = (error: string): Result<never, string> => ({ ok: false, error });

/** Parses JSON text. It refuses what `JSON.parse` would round, and never completes or splits broken text. */
export function parseExact(text: string): Result<unknown, string> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return refuse(diagnose(text, messageOf(error)));
  }
  // Smaller integers are found in the value, where their field is known. From 1e21 on only the text tells them from floats.
  const huge = text.length > 21 && /\d{22}/.test(text) && withoutStrings(text).match(/(?<![\d.])-?\d{22,}(?![\d.eE])/);
  return huge ? refuse(`holds ${huge[0].slice(0, 40)}, which ${TOO_BIG}`) : ok(value);
}

/** The text with the inside of each string removed. An unclosed string keeps one quote. */
function withoutStrings(text: string): string {
  return text
    .replace(/\\[\s\S]/g, "")
    .split('"')
    .map((part, index) => (index % 2 === 0 ? part : ""))
    .join('"');
}

function diagnose(text: string, detail: string): string {
  const outline = withoutStrings(text).trim();
  let depth = 0;
  for (let at = 0; at < outline.length && /^[[{]/.test(outline); at++) {
    const char = outline[at];
    if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) {
      if (/^\s*,?\s*[[{]/.test(outline.slice(at + 1)))
        return "holds several JSON values joined together; make one call for each";
      break;
    }
  }
  return depth > 0 ? "is JSON that was cut off before its end" : `is not valid JSON (${detail.slice(0, 200)})`;
}

/** The inside of a Markdown code fence that wraps the whole text. */
export function unfenced(text: string): string | undefined {
  const trimmed = text.trim();
  if (trimmed.length < 6 || !trimmed.startsWith("```") || !trimmed.endsWith("```")) return undefined;
  return trimmed.slice(3, -3).replace(/^[A-Za-z]\w*/, "");
}

export const isTooLong = (text: string): boolean => text.length > ARGUMENT_LIMITS.characters;
