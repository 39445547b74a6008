import type { JsonValue } from "../core/json.ts";
import { ok, type Result } from "../core/result.ts";
import { findMode } from "../modes/load-modes.ts";
import { isRestricted, type Mode, widens } from "../modes/mode.ts";
import type { Args } from "../spec/builtin/fields.ts";
import type { listModesSpec, newTaskSpec, switchModeSpec } from "../spec/builtin/modes.ts";
import { type ToolReply, toolResult } from "../tool.ts";
import { type Action, hostOf, type Intent, type Workspace } from "./host.ts";

function allowance(mode: Mode): string {
  if (!isRestricted(mode)) return "every tool";
  const limit = mode.files ? ` (files that match ${mode.files.regex})` : "";
  return mode.capabilities.map((each) => (each === "edit" ? each + limit : each)).join(", ") || "only the mode tools";
}

export function planListModes(
  { filter = "" }: Args<typeof listModesSpec>,
  { modes: state }: Workspace,
): Result<Action> {
  const run = (): ToolReply => {
    const { current, loaded } = state;
    const texts = (mode: Mode): (string | undefined)[] => [
      mode.slug,
      mode.name,
      mode.roleDefinition,
      mode.whenToUse,
      mode.description,
      mode.customInstructions,
    ];
    const found = loaded.modes.filter((mode) =>
      texts(mode).some((text) => text?.toLowerCase().includes(filter.toLowerCase())),
    );
    const lines = found.map((mode) => {
      const purpose = mode.whenToUse ?? mode.description ?? mode.roleDefinition;
      return `- ${mode.slug}${mode.slug === current?.slug ? " (current)" : ""}: ${mode.name}. ${purpose.trim()} Allows ${allowance(mode)}.`;
    });
    const failures = loaded.failures.map(({ message }) => message);
    const modes = found.map(({ slug, name, source, capabilities, files }) => ({
      slug,
      name,
      source,
      capabilities,
      fileRegex: files?.regex,
    }));
    const text = [...(lines.length > 0 ? lines : ["No mode matches."]), ...failures].join("\n");
    return toolResult([text], {
      current: current?.slug ?? null,
      modes,
      ...(failures.length > 0 && { failures }),
    } as unknown as JsonValue);
  };
  return ok({ intent: { safe: true }, run });
}

/** A mode would hold nothing back if the model could leave it at will, so gaining rights needs the user. */
function intentToEnter(mode: Mode, current: Mode | undefined, what: string): Intent {
  if (!widens(current, mode)) return { safe: true };
  return {
    reason: `${what} It allows ${allowance(mode)}, which is more than "${current?.slug}" does.`,
    grant: `${mode.slug}: ${allowance(mode)}`,
  };
}

export function planSwitchMode(
  { mode_slug, reason }: Args<typeof switchModeSpec>,
  { modes: state }: Workspace,
): Result<Action> {
  const found = findMode(state.loaded, mode_slug);
  if (!found.ok) return found;
  const mode = found.value;
  return ok({
    intent: intentToEnter(
      mode,
      state.current,
      `The model asks to switch to the mode "${mode.slug}"${reason ? `: ${JSON.stringify(reason)}` : ""}.`,
    ),
    run(ctx) {
      const previous = state.current?.slug ?? null;
      state.current = mode;
      if (previous !== mode.slug) hostOf(ctx).emit({ type: "mode", mode });
      const change =
        previous === mode.slug
          ? `Already in the mode ${mode.slug}`
          : `Switched from ${previous ?? "no mode"} to ${mode.slug}`;
      const text = [`${change}, which allows ${allowance(mode)}.`, mode.roleDefinition, mode.customInstructions]
        .filter(Boolean)
        .join("\n");
      return toolResult([text], { mode: mode.slug, previous });
    },
  });
}

export function planNewTask(
  { mode: slug, message, todos }: Args<typeof newTaskSpec>,
  { modes: state }: Workspace,
): Result<Action> {
  const found = findMode(state.loaded, slug);
  if (!found.ok) return found;
  const mode = found.value;
  return ok({
    intent: intentToEnter(mode, state.current, `The model asks to start a task in the mode "${mode.slug}".`),
    run: (ctx) => hostOf(ctx).startTask({ mode: mode.slug, message, ...(todos !== undefined && { todos }) }),
  });
}
