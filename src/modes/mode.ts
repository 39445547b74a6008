/** A role for the model, and a filter over the capabilities of the tools that it may use. */
export interface Mode {
  readonly slug: string;
  readonly name: string;
  /** For the harness's system prompt, as are `customInstructions`. */
  readonly roleDefinition: string;
  readonly whenToUse?: string;
  readonly description?: string;
  readonly customInstructions?: string;
  /** What its groups allow. */
  readonly capabilities: readonly string[];
  /** Limits `edit` to paths that match, relative to the workspace and with forward slashes. */
  readonly files?: { readonly regex: string; readonly description?: string };
  readonly source: "built-in" | "global" | "project";
}

/** The part of a mode that limits calls. */
export type Allowance = Pick<Mode, "capabilities" | "files">;

/** Every mode allows these: they steer the conversation and touch nothing else. */
export const ALWAYS_ALLOWED: ReadonlySet<string> = new Set(["modes", "plan", "tool-search", "code-mode"]);

export const ALL_GROUPS = ["read", "edit", "command", "mcp"] as const;

export const editsFreely = (mode: Allowance): boolean => mode.capabilities.includes("edit") && mode.files === undefined;

/** A mode with all four groups and no file limit filters nothing. */
export const isRestricted = (mode: Allowance): boolean =>
  !editsFreely(mode) || !ALL_GROUPS.every((group) => mode.capabilities.includes(group));

/** Why the mode does not allow a tool with these capabilities, if it does not. */
export function modeRefusal(mode: Mode, capabilities: readonly string[]): string | undefined {
  if (!isRestricted(mode)) return undefined;
  if (capabilities.length === 0) return `the mode "${mode.slug}" allows only tools that declare their capabilities`;
  const missing = capabilities.find(
    (capability) => !ALWAYS_ALLOWED.has(capability) && !mode.capabilities.includes(capability),
  );
  return missing === undefined ? undefined : `the mode "${mode.slug}" does not allow "${missing}"`;
}

/** True if `next` allows anything that `current` does not. */
export function widens(current: Allowance | undefined, next: Allowance): boolean {
  if (!current || !isRestricted(current)) return false;
  if (!isRestricted(next) || next.capabilities.some((capability) => !current.capabilities.includes(capability)))
    return true;
  return next.capabilities.includes("edit") && current.files !== undefined && current.files.regex !== next.files?.regex;
}
