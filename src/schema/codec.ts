import type { Path } from "./path.ts";

/** Carries values between a schema and its lowered form. Where the two are alike there is no codec. */
export interface Codec {
  /**
   * From the wire. A value that it does not recognise passes through, for validation to judge.
   * @throws CodecFault
   */
  lift(wire: unknown): unknown;
  /**
   * To the wire, for a value that the original schema accepts.
   * @throws CodecFault for what the wire cannot say.
   */
  lower(value: unknown): unknown;
  /** Where a place in the lifted value is in `wire`. */
  locate(wire: unknown, path: Path): Place;
  /** A copy of `wire` with the lists and objects that were sent as strings decoded. Their paths go into `found`. */
  decodeStrings?(wire: unknown, found: Path[]): unknown;
}

/** A place in the arguments, as the model knows it. */
export interface Place {
  readonly path: Path;
  /** Set where the model was shown another type: a map as a list of entries, or numbers as text. */
  readonly encoding?: "map" | "words" | undefined;
  /** Set for the value of a map's entry: how many of the path's last steps lie inside that entry. */
  readonly belowEntry?: number;
}

export class CodecFault extends Error {
  /** Filled in from the inside out as the fault travels up. */
  readonly path: (string | number)[] = [];
}

/** Runs one step into a value, so that a fault below it knows its way. */
export function within<T>(step: string | number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof CodecFault) error.path.unshift(step);
    throw error;
  }
}
