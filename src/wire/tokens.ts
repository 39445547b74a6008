/**
 * The pieces that a byte-pair tokenizer tends to cut text into, and the tokens that each costs on average. The weights
 * for ASCII are a least-squares fit to o200k_base on tool declarations; docs/check.md has the measured error.
 */
const PIECES: readonly (readonly [piece: RegExp, tokens: number])[] = [
  [/[A-Z]{0,4}[a-z]{1,12}|[A-Z]{1,4}/g, 1.03],
  [/\d{1,3}/g, 0.98],
  // A lone mark joins the word after it.
  [/[!-/:-@[-`{-~]{2,4}|[!-/:-@[-`{-~](?![A-Za-z])/g, 1.24],
  [/ {2,16}|[\n\t\r]{1,16}/g, 0.7],
  // Alphabets such as Cyrillic and Arabic; then Chinese, Japanese, Korean, and each half of an emoji.
  [/[\u0080-\u2e7f]/g, 0.35],
  [/[\u2e80-\uffff]/g, 0.7],
];

/**
 * Roughly the tokens that a string takes, or any other value as compact JSON. It takes linear time.
 * @throws TypeError for a value that `JSON.stringify` refuses.
 */
export function estimateTokens(value: unknown): number {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  let total = 0;
  // A failed `test` rewinds the expression, so each call starts at 0.
  for (const [piece, tokens] of PIECES) while (piece.test(text)) total += tokens;
  return Math.max(Math.round(total), Math.min(text.length, 1));
}
