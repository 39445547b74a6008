import type { Reach } from "../../catalogue-api.ts";

/** The words for each way to a tool that is held back. */
export const REACHES: Readonly<Record<Reach, { readonly label: string; readonly meaning: string }>> = {
  search: {
    label: "by search",
    meaning: "The request leaves this tool out. It costs no tokens until the model finds it with tool_search.",
  },
  deferred: {
    label: "deferred",
    meaning: "The request declares this tool, and the provider keeps it from the model until a search finds it.",
  },
  script: {
    label: "in scripts",
    meaning:
      "The model calls this tool from a script. It is declared in the description of exec, whose tokens count it.",
  },
};
