import { functionSpec, optionalText, text } from "./fields.ts";

export const listModesSpec = functionSpec("list_modes", "List the modes, with what each is for and what it allows.", {
  filter: optionalText("Show only modes whose slug, name or texts hold this, in any letter case."),
});

export const switchModeSpec = functionSpec(
  "switch_mode",
  "Carry this task on in another mode, which changes the tools that you may use.",
  {
    mode_slug: text("The mode's slug, from list_modes."),
    reason: optionalText("Why, for the user."),
  },
);

export const newTaskSpec = functionSpec(
  "new_task",
  "Hand a piece of work to a child task in its own mode. The child sees none of this conversation.",
  {
    mode: text("The child's mode, from list_modes."),
    message: text("All that the child needs to know, and what it should report."),
    todos: optionalText("A Markdown checklist for the child."),
  },
);
