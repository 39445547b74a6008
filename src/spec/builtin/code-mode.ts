import { declarationsOf } from "../declarations.ts";
import type { FreeformSpec, ToolSpec } from "../tool-spec.ts";
import { functionSpec, optionalCount, optionalFlag, text } from "./fields.ts";

const GUIDE = `Run JavaScript that calls tools, as in \`const result = await tools.NAME(args)\`. Send plain source, with no Markdown fence and no type annotations.
- The script is the body of an async function in a fresh sandbox. It has no files, network, imports or Node APIs: only tools.
- You see only what it returns or prints, so filter large results in the script. Use Promise.all for independent calls, and await every call.
- A call gives the tool's structured result if it has one, and otherwise its text, or a list of content blocks if it holds more than text. A failed call throws an Error with a \`kind\`.
- Write \`tools["any/name"]\` for a name that is no identifier.
- After 10 seconds, a script that is still running gives a cell ID for \`wait\`. A first line such as \`// @exec: {"yield_time_ms": 30000, "max_output_tokens": 2000}\` changes that time, or cuts the output.
- Other globals: \`text(value)\` and \`console.log\` print; \`image(blocksOrDataUrl)\` shows an image; \`store(key, value)\` and \`load(key)\` keep JSON for later scripts; \`ALL_TOOLS\` lists each tool's \`name\` and \`description\`; \`setTimeout\`, \`clearTimeout\` and \`exit()\`.`;

const MORE_TOOLS = "More tools exist than are declared here. `tool_search` finds them, and scripts can then call them.";

export const execSpec: FreeformSpec = { kind: "freeform", name: "exec", description: GUIDE };

export const waitSpec = functionSpec("wait", "Wait for a script that exec left running, and get its new output.", {
  cell_id: text("The cell ID that exec gave."),
  yield_time_ms: optionalCount("How long to wait if the script does not end. Default: 10000.", 0),
  max_tokens: optionalCount("The most output to return."),
  terminate: optionalFlag("Stop the script and its calls."),
});

/** The description of `exec`, with the declarations of `specs`. */
export const describeExec = (specs: readonly ToolSpec[], searchable: boolean): string =>
  [
    GUIDE,
    ...(searchable ? [MORE_TOOLS] : []),
    `\`\`\`ts\ndeclare const tools: Tools;\n${declarationsOf(specs)}\n\`\`\``,
  ].join("\n\n");
