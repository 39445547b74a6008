import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const MAX_SAVED_BYTES = 256 * 2 ** 20;

/** Keeps the whole of each output that was cut, until a conversation has used its share of the disk. */
export class SavedOutput {
  readonly #folder: () => string;
  #bytes = 0;

  constructor(folder: () => string) {
    this.#folder = folder;
  }

  /** The file's path, or `undefined` if there was no room. */
  save(output: Buffer): string | undefined {
    if (this.#bytes + output.length > MAX_SAVED_BYTES) return undefined;
    try {
      const path = join(this.#folder(), `output-${randomBytes(6).toString("hex")}.txt`);
      // Commands can write in this folder, so never follow what one of them left there.
      writeFileSync(path, output, { flag: "wx", mode: 0o600 });
      this.#bytes += output.length;
      return path;
    } catch {
      return undefined;
    }
  }
}
