const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** The nearest offset at or before `offset` that does not split a UTF-8 character. */
export function boundaryBefore(bytes: Uint8Array, offset: number): number {
  let at = offset;
  while (at > 0 && at > offset - 3 && isContinuation(bytes[at])) at--;
  return at;
}

/** The nearest offset at or after `offset` that does not split a UTF-8 character. */
export function boundaryAfter(bytes: Uint8Array, offset: number): number {
  let at = offset;
  while (at < offset + 3 && isContinuation(bytes[at])) at++;
  return at;
}
