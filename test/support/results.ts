/** The value of a Result that must have succeeded. */
export function unwrap(result) {
  if (!result.ok) throw new Error(`Expected success, got ${result.error.kind}: ${result.error.message}`);
  return result.value;
}

/** The error of a Result that must have failed. */
export function errorOf(result) {
  if (result.ok) throw new Error(`Expected a failure, got ${JSON.stringify(result.value)}`);
  return result.error;
}

/** The text of a call that must have succeeded. */
export const textOf = (result) =>
  unwrap(result)
    .content.filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("\n");
