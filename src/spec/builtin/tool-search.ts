import { Object as ObjectType, Optional } from "typebox";
import type { NativeSpec } from "../tool-spec.ts";
import { closed, functionSpec, optionalCount, text } from "./fields.ts";

const searchInput = closed({
  query: text("What you want to do, in a few words, or a tool's name."),
  limit: optionalCount("The most tools to return. Default: 8."),
});

export const toolSearchSpec: NativeSpec<typeof searchInput> = {
  kind: "tool-search",
  name: "tool_search",
  description:
    "Find more tools. Many are not listed until a search finds them, so search before you conclude that something cannot be done.",
  inputSchema: searchInput,
};

/** For a client whose tool list cannot grow. */
export const callToolSpec = functionSpec("call_tool", "Call a tool that tool_search found.", {
  name: text("The tool's name, as the search gave it."),
  arguments: Optional(
    ObjectType({}, { additionalProperties: true, description: "Arguments that fit the tool's inputSchema." }),
  ),
});
