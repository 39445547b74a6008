// Seeded choices, and the ways to damage text and values.

// biome-ignore format: a table
export const WORDS = [
  "a", "b", "c", "a", "b", "", " ", "0", "1", "é", "😀", "a.b", "a/b", "~0", "%", "*/", "a\nb", '"', "'", "\\",
  "__proto__", "constructor", "toString", "valueOf", "length", "type", "$ref", "null", "true", "key", "value", "\u2028",
];
const NUMBERS = [0, 1, 2, 3, -1, 0.5, 1e-7, 2 ** 31, 2 ** 53, 1e21, 1e308, -1e308];
const MARKS = [
  ..."{}[]\"'\\,:=#.-+$ \t\n\r\0\uFEFF\u00a0\u2028",
  "\r\n",
  "//",
  "/*",
  "*/",
  '"""',
  "\\u",
  "\\ud800",
  "1e999",
];

export function randomOf(seed) {
  let state = Math.imul(seed, 0x85ebca6b);
  const below = (count) => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % count;
  };
  const pick = (items) => items[below(items.length)];
  const oneOf = (...makers) => pick(makers)();
  const list = (most, make) => Array.from({ length: below(most + 1) }, make);
  const word = () => (below(200) === 0 ? "\ud800" : pick(WORDS));
  const number = () => pick(NUMBERS);
  const record = (most, make) => Object.fromEntries(list(most, () => [word(), make()]));

  function json(depth = 2) {
    const kind = below(depth > 0 ? 5 : 3);
    if (kind < 3) return [word, number, () => pick([null, true, false])][kind]();
    return (kind === 3 ? list : record)(3, () => json(depth - 1));
  }

  /** Cuts, inserts and repeats pieces. A long repeat shows up work that grows faster than the input. */
  function damageText(text, tokens = MARKS) {
    return list(3, () => below(40)).reduce((now, kind) => {
      const start = below(now.length + 1);
      const end = start + below(12);
      const [head, middle, tail] = [now.slice(0, start), now.slice(start, end), now.slice(end)];
      if (kind === 0) return head + middle.repeat(below(20) === 0 ? 20_000 : 300) + tail;
      if (kind === 1) return head;
      if (kind < 4) return now.replaceAll("\n", pick(["\r\n", "\r", "\n\n", " \n"]));
      if (kind < 14) return head + tail;
      return head + pick(pick([tokens, tokens, MARKS, WORDS])) + middle + tail;
    }, text);
  }

  /** Puts any JSON value in about one place of `odds`. */
  function damageValue(value, odds) {
    if (below(odds) === 0) return json();
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => damageValue(item, odds));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damageValue(item, odds)]));
  }

  return { below, pick, oneOf, list, word, number, record, json, damageText, damageValue };
}
