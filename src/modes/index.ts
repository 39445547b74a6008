export { type LoadedModes, type LoadModesOptions, loadModes, type ModeFailure } from "./load-modes.ts";
export type { Mode } from "./mode.ts";
