import { ConfigError } from "../core/errors.ts";
import { findMode, type LoadedModes } from "./load-modes.ts";
import type { Mode } from "./mode.ts";

/** One task's mode. The files are read once, on first need, so a model cannot widen its mode by editing them. */
export class ModeState {
  /** `undefined` means that no mode applies. */
  current: Mode | undefined;
  readonly #load: () => LoadedModes;
  #loaded: LoadedModes | undefined;

  /** @throws ConfigError for a slug that no mode has. */
  constructor(load: () => LoadedModes, slug: string | undefined) {
    this.#load = load;
    if (slug === undefined) return;
    const mode = findMode(this.loaded, slug);
    if (!mode.ok) throw new ConfigError(mode.error.message);
    this.current = mode.value;
  }

  get loaded(): LoadedModes {
    this.#loaded ??= this.#load();
    return this.#loaded;
  }
}
