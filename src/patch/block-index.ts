import { keyEnd, keyOf, keyStart, type Leniency } from "./leniency.ts";
import { firstAtLeast, type Lines } from "./lines.ts";

/** Lines that are sought together. */
export type Block = readonly string[];

const BASE = 0x01000193;
const FILTER_BITS = 16;

/**
 * Finds blocks of lines in one file. All blocks of one length are sought in a single pass of a rolling hash
 * (Rabin-Karp), made when first needed. So the work grows with the file plus the patch and not with their product,
 * however alike the lines are.
 */
export class BlockIndex {
  readonly lines: Lines;
  readonly #legacy: boolean;
  readonly #byLength = new Map<number, Block[]>();
  readonly #prefixes = new Map<Leniency, Int32Array>();
  readonly #passes = new Map<string, ReadonlyMap<Block, readonly number[]>>();

  /** @param blocks Every block that will be asked for. None is empty. */
  constructor(lines: Lines, legacy: boolean, blocks: readonly Block[]) {
    this.lines = lines;
    this.#legacy = legacy;
    for (const block of blocks) {
      const peers = this.#byLength.get(block.length);
      if (peers) peers.push(block);
      else this.#byLength.set(block.length, [block]);
    }
  }

  /** The first line at or after `from` where the block stands. */
  next(block: Block, leniency: Leniency, from: number): number | undefined {
    const places = this.#candidates(block, leniency);
    for (let index = firstAtLeast(places, from); index < places.length; index++) {
      if (this.standsAt(block, leniency, places[index] ?? 0)) return places[index];
    }
    return undefined;
  }

  /** The last line in `[from, before)` where the block stands. */
  previous(block: Block, leniency: Leniency, from: number, before: number): number | undefined {
    const places = this.#candidates(block, leniency);
    for (let index = firstAtLeast(places, before) - 1; (places[index] ?? -1) >= from; index--) {
      if (this.standsAt(block, leniency, places[index] ?? 0)) return places[index];
    }
    return undefined;
  }

  standsAt(block: Block, leniency: Leniency, line: number): boolean {
    if (line < 0 || line + block.length > this.lines.count) return false;
    return block.every((text, index) => keyOf(leniency, text) === this.#keyAt(leniency, line + index));
  }

  /** At the loosest, a legacy file's line is taken as a UTF-8 reader shows it, which is what the model saw. */
  #keyAt(leniency: Leniency, line: number): string {
    const text = this.lines.at(line);
    return keyOf(leniency, this.#legacy && leniency === "typography" ? Buffer.from(text, "latin1").toString() : text);
  }

  #candidates(block: Block, leniency: Leniency): readonly number[] {
    if (block.length > this.lines.count) return [];
    const name = `${leniency} ${block.length}`;
    const pass = this.#passes.get(name) ?? this.#scan(leniency, block.length);
    this.#passes.set(name, pass);
    return pass.get(block) ?? [];
  }

  #scan(leniency: Leniency, length: number): ReadonlyMap<Block, readonly number[]> {
    const byHash = new Map<number, number[]>();
    const byBlock = new Map<Block, readonly number[]>();
    const filter = new Uint8Array(1 << FILTER_BITS);
    for (const block of this.#byLength.get(length) ?? []) {
      const hash = block.reduce((sum, text) => extend(sum, hashOfKey(keyOf(leniency, text))), 0);
      const places = byHash.get(hash) ?? [];
      byHash.set(hash, places);
      byBlock.set(block, places);
      filter[hash >>> (32 - FILTER_BITS)] = 1;
    }
    const prefix = this.#prefixes.get(leniency) ?? this.#hashLines(leniency);
    this.#prefixes.set(leniency, prefix);
    let power = 1;
    for (let step = 0; step < length; step++) power = Math.imul(power, BASE);
    for (let line = 0; line + length < prefix.length; line++) {
      const hash = ((prefix[line + length] ?? 0) - Math.imul(prefix[line] ?? 0, power)) | 0;
      if (filter[hash >>> (32 - FILTER_BITS)] === 1) byHash.get(hash)?.push(line);
    }
    return byBlock;
  }

  /** Item `n` is the hash of the first `n` lines. */
  #hashLines(leniency: Leniency): Int32Array {
    const { lines } = this;
    const prefix = new Int32Array(lines.count + 1);
    for (let line = 0, sum = 0; line < lines.count; line++) {
      const hash =
        leniency === "typography" ? hashOfKey(this.#keyAt(leniency, line)) : hashInPlace(leniency, lines, line);
      sum = extend(sum, hash);
      prefix[line + 1] = sum;
    }
    return prefix;
  }
}

const extend = (sum: number, hash: number): number => (Math.imul(sum, BASE) + hash) | 0;

const hashOfKey = (key: string): number => hashOf(key, 0, key.length);

function hashInPlace(leniency: Leniency, lines: Lines, line: number): number {
  const start = lines.start(line);
  const end = keyEnd(leniency, lines.text, start, lines.end(line));
  return hashOf(lines.text, keyStart(leniency, lines.text, start, end), end);
}

function hashOf(text: string, start: number, end: number): number {
  let hash = 0x1505;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), BASE);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
}
