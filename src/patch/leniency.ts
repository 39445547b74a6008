import { firstNonAscii } from "./file-text.ts";

/** How far a line may differ and still match. Each is tried on the whole rest of the file before the next. */
export const LENIENCIES = ["exact", "trailing", "indent", "typography"] as const;
export type Leniency = (typeof LENIENCIES)[number];

export const IGNORED: Readonly<Record<Exclude<Leniency, "exact">, string>> = {
  trailing: "trailing whitespace",
  indent: "indentation",
  typography: "differences in quotes, dashes, special spaces or encoding",
};

const isBlank = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

/** Where the part of `text[start, end)` that counts begins. */
export function keyStart(leniency: Leniency, text: string, start: number, end: number): number {
  if (leniency === "exact" || leniency === "trailing") return start;
  let at = start;
  while (at < end && isBlank(text.charCodeAt(at))) at++;
  return at;
}

/** Where the part of `text[start, end)` that counts ends. */
export function keyEnd(leniency: Leniency, text: string, start: number, end: number): number {
  if (leniency === "exact") return end;
  let at = end;
  while (at > start && isBlank(text.charCodeAt(at - 1))) at--;
  return at;
}

/** Two lines match if their keys are equal. */
export function keyOf(leniency: Leniency, line: string): string {
  if (leniency === "typography" && firstNonAscii(line)) return fold(line).trim();
  const end = keyEnd(leniency, line, 0, line.length);
  return line.slice(keyStart(leniency, line, 0, end), end);
}

const fold = (line: string): string =>
  line
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " ");
