import type { Preset } from "../../descriptor.ts";

/** The address has no version: Gemini CLI adds it. */
export const presets: readonly Preset[] = [{ id: "google", baseUrl: "https://generativelanguage.googleapis.com" }];
