// Generators of config files as people leave them, and readers that owe nothing to ours.
import { parse as parseEnv } from "dotenv";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";

/** A source of choices that fast-check seeds. */
export const dice = fc.integer({ min: 1, max: 2 ** 31 - 2 }).map((seed) => ({ seed }));

export function chooser({ seed }) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % (2 ** 31 - 1);
    return Math.floor(state / 7) % limit;
  };
  let notes = 0;
  return {
    below,
    pick: (...options) => options[below(options.length)],
    some: (most, make) => Array.from({ length: below(most + 1) }, (_, at) => make(at)),
    note: () => `note${notes++}; "it's", {[`,
  };
}

const KEYS = ["a", "b", "servers", "my.server", "two words", "é", "__proto__", "constructor", "7", ""];
const STRINGS = [
  "x",
  "",
  "007",
  "it's",
  'say "hi"',
  "C:\\dir\\",
  "a\nb",
  "# // /*",
  "$&$1",
  "日本😀",
  "\x7f\x01\u2028",
];
const ENV_STRINGS = ["x", "", "007", "true", "it's", 'say "hi"', "C:\\new", "a\nb", "a #b", "$HOME", " pad ", "日本"];
const ENV_NAMES = ["A", "B", "API_URL", "a.b", "export"];

export const someKey = (c, format) => c.pick(...(format === "env" ? ENV_NAMES : KEYS));

export function someValue(c, format, depth = 0) {
  if (format === "env") return c.pick(...ENV_STRINGS);
  const inner = () => someValue(c, format, depth + 1);
  const table = () => Object.fromEntries(c.some(3, () => [someKey(c, format), inner()]));
  const kind = depth > 2 ? c.below(2) : c.below(6);
  if (kind === 0) return c.pick(...STRINGS);
  if (kind === 1) return c.pick(0, -5, 1.5, 1e-9, true, false);
  if (kind === 2) return c.some(3, inner);
  return kind === 3 ? c.some(2, table) : table();
}

function messyJson(c, strict) {
  const unit = c.pick("  ", "    ", "\t", "");
  const block = () => (!strict && c.below(7) === 0 ? c.pick(` /* ${c.note()} */`, `/* ${c.note()}\n */`) : "");
  const lineBreak = (indent) =>
    `${strict ? "" : c.pick("", "", "", ` // ${c.note()}`, `\n${indent}// ${c.note()}`)}${c.pick("", "", "", " ", "\n")}\n${indent}`;
  const container = (open, close, indent, member) => {
    const layout = c.pick("lines", "lines", "lines", "flat", "wild");
    const gap = (lead) =>
      block() + (layout === "lines" || (layout === "wild" && c.below(2)) ? lineBreak(lead) : c.pick("", " "));
    const members = c.some(
      3,
      () => gap(indent + unit) + member(indent + unit) + (layout === "wild" ? gap(indent) : ""),
    );
    const trailing = members.length > 0 && !strict ? c.pick("", "", ",") : "";
    return open + members.join(",") + trailing + gap(indent) + close;
  };
  const object = (indent, depth) =>
    container(
      "{",
      "}",
      indent,
      (lead) => `"${c.pick(...KEYS)}"${c.pick(": ", ": ", ":", " : ")}${value(lead, depth + 1)}`,
    );
  const value = (indent, depth) => {
    const kind = depth > 2 ? 0 : c.below(4);
    if (kind === 0) return c.pick(JSON.stringify(c.pick(...STRINGS)), "9007199254740993", "1.50", "null", '"\\u00e9"');
    return kind === 1 ? container("[", "]", indent, (lead) => value(lead, depth + 1)) : object(indent, depth);
  };
  return (strict ? "" : c.pick("", `// ${c.note()}\n`)) + (c.below(20) === 0 ? "" : object("", 0));
}

function messyToml(c) {
  const key = () => {
    const name = c.pick(...KEYS);
    return /^[\w-]+$/.test(name) && c.below(4) ? name : c.pick(`"${name}"`, `'${name}'`);
  };
  const dotted = (most) => [key(), ...c.some(most, key)].join(c.pick(".", ".", " . "));
  const comment = () => c.pick("", "", "", ` # ${c.note()}`, " ");
  const equals = c.pick(" = ", " = ", "=");
  const value = (depth) => {
    const kind = depth > 1 ? 0 : c.below(5);
    if (kind === 3)
      return `{${c.some(3, () => ` ${dotted(1)}${equals}${value(depth + 1)}`).join(",")}${c.pick("", " ")}}`;
    if (kind !== 4) {
      const fake = '"""\n[servers.fake]\n# text\nk = 1\n"""';
      return c.pick('"x"', "'C:\\lit'", "0x10", "1_000", "9007199254740993", "true", "1.50", fake, "'''\n\n[[a]]'''");
    }
    const gap = c.pick(
      () => c.pick("", " "),
      () => `${comment()}\n  `,
    );
    const items = c.some(3, () => gap() + value(depth + 1));
    return `[${items.join(",")}${items.length > 0 ? c.pick("", ",") : ""}${gap()}]`;
  };
  const indent = c.pick("", "", "  ");
  const filler = () => c.pick("\n", "\n", `# ${c.note()}\n`);
  const pair = () => `${indent}${dotted(c.pick(0, 0, 2))}${equals}${value(0)}${comment()}\n`;
  let family = key();
  const header = () => {
    if (c.below(3) === 0) family = key();
    const name = c.pick(family, `${family}.${dotted(1)}`);
    return `${c.pick("", "\n")}${c.pick(`[${name}]`, `[ ${name} ]`, `[[${name}]]`)}${comment()}\n`;
  };
  const parts = c.some(12, () => c.pick(filler, pair, pair, header)());
  return parts.reduce((text, part) => (isToml(text + part) ? text + part : text), c.pick("", "", "#:schema x.json\n"));
}

function isToml(text) {
  try {
    return Boolean(oracles.toml(text));
  } catch {
    return false;
  }
}

function messyEnv(c) {
  const value = () => c.pick("x", "", "a b", "'q #1'", '"l1\\nl2"', '"two\nB=lines"', "`tick`", '"a \\" b"', "007");
  const assignment = () =>
    `${c.pick("", "", "export ", "  ")}${c.pick(...ENV_NAMES)}${c.pick("=", "=", " = ")}${value()}${c.pick("", "", ` # ${c.note()}`)}`;
  return c.some(7, () => `${c.pick(assignment(), assignment(), "", `# ${c.note()}`)}\n`).join("");
}

/** A file with LF, CRLF or mixed endings, and with or without a last one. */
export function messyText(c, format) {
  const body = format === "toml" ? messyToml(c) : format === "env" ? messyEnv(c) : messyJson(c, format === "json");
  const endings = c.pick(["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]);
  return (body.replace(/\n$/, "") + c.pick("\n", "\n", "")).replace(/\n/g, () => c.pick(...endings));
}

export const encodings = {
  utf8: (text) => Buffer.from(text),
  bom: (text) => Buffer.from(`\uFEFF${text}`),
  utf16le: (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  utf16be: (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

const STRING_OR = (other) => new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${other}`, "gs");
const strictJson = (text) => JSON.parse(text.trim() || "{}");

export const oracles = {
  json: strictJson,
  jsonc: (text) =>
    strictJson(
      text.replace(STRING_OR("//[^\\n]*|/\\*.*?\\*/"), "$1").replace(STRING_OR("(?<![[{,]\\s*),(?=\\s*[\\]}])"), "$1"),
    ),
  toml: (text) =>
    JSON.parse(
      JSON.stringify(parseToml(text, { integersAsBigInt: true }), (_key, item) => {
        if (typeof item === "bigint") return Number(item);
        return typeof item === "string" ? item.replaceAll("\r\n", "\n") : item;
      }),
    ),
  env: (text) => parseEnv(text),
};

const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** The path of each object in `data` that keys alone lead to, with the object. */
export const tablesOf = (data, path = []) =>
  isTable(data) ? [[path, data], ...Object.entries(data).flatMap(([key, item]) => tablesOf(item, [...path, key]))] : [];

/** A value near `old`, as a caller makes by changing a part of what it read. */
export function nearValue(c, format, old) {
  if (c.below(6) === 0 || typeof old !== "object" || old === null) return someValue(c, format, 1);
  const vary = (item) => c.pick([item], [item], [item], [], [nearValue(c, format, item)]);
  const extra = () => c.pick([], [], [someValue(c, format, 1)]);
  if (Array.isArray(old)) return [...extra(), ...old.flatMap((item) => [...vary(item), ...extra()])];
  const kept = Object.entries(old).flatMap(([key, item]) => vary(item).map((each) => [key, each]));
  return Object.fromEntries([...kept, ...extra().map((item) => [someKey(c, format), item])]);
}
