import { type JsonObject, type JsonValue, setOwn } from "../../core/json.ts";
import { fail, ok, type Result } from "../../core/result.ts";
import { appendLines, cutLines, lineEnd, lineNumberAt, type Span, splice } from "./lines.ts";
import { type Place, type Syntax, UnwritableError } from "./syntax.ts";

/** `.env` files as the dotenv package reads them. What is written means the same to a shell that sources the file. */
export const envSyntax: Syntax = { parse, add, replace, remove, commentMark: /#/ };

interface Assignment extends Span {
  readonly name: string;
  readonly exported: boolean;
  readonly quote: string;
  readonly value: string;
  /** The value as written, quotes included. It ends where the assignment does. */
  readonly valueStart: number;
}

const NAME = /^[\w.-]+$/;
const LEAD = /^\s*(export\s+)?([\w.-]+)(?:\s*=|:\s)\s*/;
const IDLE_LINE = /^\s*(?:#|(?:export\s+[\w.-]+\s*)?$)/;

/** The assignments in order, or the offset of a line that is none. */
function scan(text: string): readonly Assignment[] | number {
  const found: Assignment[] = [];
  for (let start = 0; start < text.length; ) {
    const line = text.slice(start, lineEnd(text, start));
    let end = start;
    if (!IDLE_LINE.test(line)) {
      const lead = LEAD.exec(line);
      const value = lead && valueAt(text, start + lead[0].length);
      if (!lead || !value) return start;
      found.push({ start, name: lead[2] ?? "", exported: lead[1] !== undefined, ...value });
      end = value.end;
    }
    start = lineEnd(text, end) + 1;
  }
  return found;
}

function valueAt(text: string, start: number): Omit<Assignment, "start" | "name" | "exported"> | undefined {
  const quote = /^["'`]/.exec(text.charAt(start))?.[0] ?? "";
  const closed = quote && closeOf(text, start, quote);
  const [uncommented = ""] = text.slice(start, lineEnd(text, start)).split("#", 1);
  const end = closed || start + uncommented.trimEnd().length;
  const written = text.slice(start, end).replace(/\r\n?/g, "\n");
  if (quote && !written.includes(quote, 1)) return undefined;
  const bare = quote && written.endsWith(quote) ? written.slice(1, -1) : written;
  const value = quote === '"' ? bare.replaceAll("\\n", "\n").replaceAll("\\r", "\r") : bare;
  return { valueStart: start, end, quote, value };
}

/** The end of the longest quoted text that ends its line and has a backslash before each quote inside it. */
function closeOf(text: string, open: number, quote: string): number | undefined {
  let end: number | undefined;
  for (let at = text.indexOf(quote, open + 1); at >= 0; at = text.indexOf(quote, at + 1)) {
    const ending = /[^\S\r\n]*(?:[#\r\n]|$)/y;
    ending.lastIndex = at + 1;
    if (ending.test(text)) end = at + 1;
    if (text[at - 1] !== "\\") break;
  }
  return end;
}

function parse(text: string, label: string): Result<JsonObject> {
  // dotenv ends a line at these in some places and not in others, so what the host would read is not known.
  const stray = text.search(/[\u2028\u2029]/);
  if (stray >= 0) {
    return fail("failed", `${label}, line ${lineNumberAt(text, stray)}: remove the hidden U+2028 or U+2029 separator.`);
  }
  const found = scan(text);
  if (typeof found === "number") {
    return fail("failed", `${label}, line ${lineNumberAt(text, found)}: expected NAME=value, with any quote closed.`);
  }
  const data: JsonObject = {};
  for (const { name, value } of found) setOwn(data, name, value);
  return ok(data);
}

function assignments(text: string): readonly Assignment[] {
  const found = scan(text);
  return typeof found === "number" ? [] : found;
}

/** dotenv knows no escape but `\n` and `\r`, and a shell expands `$` and backticks outside single quotes. */
function written(value: JsonValue, preferred: string): string {
  if (typeof value !== "string") throw new UnwritableError("a .env file holds only text");
  const forms: Readonly<Record<string, boolean>> = {
    "": /^[\w@%+=:,./-]*$/.test(value),
    "'": !/['\r\u2028\u2029]|\\$/.test(value) && !value.includes("\n"),
    '"': !/["$`\\\u2028\u2029]/.test(value),
  };
  const quote = [preferred, "", "'", '"'].find((each) => forms[each]);
  if (quote === undefined || value.includes("\0")) {
    throw new UnwritableError(
      "a .env file has no safe way to quote this mix of quotes, backslashes, $ and line breaks",
    );
  }
  return quote + value.replaceAll("\n", "\\n").replaceAll("\r", "\\r") + quote;
}

function add(text: string, [name]: Place, value: JsonValue): string {
  if (!NAME.test(String(name))) throw new UnwritableError("a name may hold only letters, digits, _, . and -");
  const model = assignments(text).at(-1);
  return appendLines(text, [`${model?.exported ? "export " : ""}${name}=${written(value, model?.quote ?? "")}`]);
}

function replace(text: string, place: Place, value: JsonValue): string {
  const old = assignments(text).findLast(({ name }) => name === place[0]);
  if (!old) return add(text, place, value);
  const beforeComment = text[old.end] === "#" ? " " : "";
  const emptied = old.valueStart === old.end && beforeComment;
  const start = emptied ? text.slice(0, old.end).replace(/(?<==)[ \t]+$/, "").length : old.valueStart;
  return splice(text, start, old.end, written(value, old.quote) + beforeComment);
}

/** Every copy of a repeated name goes, or an earlier one would come into force. */
function remove(text: string, place: Place): string {
  return assignments(text)
    .filter(({ name }) => name === place[0])
    .reduceRight(cutLines, text);
}
