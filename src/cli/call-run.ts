import type { ContentBlock, ToolOutput } from "../core/content.ts";
import { ConfigError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { fail, type Result } from "../core/result.ts";
import { parseUserJson } from "../files/user-json.ts";
import { readUserText } from "../files/user-text.ts";
import type { CallFlags } from "./call.ts";
import { FAILED_JOB, required, WRONG_CALL } from "./exit.ts";
import { withRouter } from "./flag-router.ts";
import { print, printJson, say } from "./output.ts";

export async function call(name: string, flags: CallFlags): Promise<void> {
  const args = await argumentsOf(flags.args);
  await withRouter(flags, async (router, { registry, connections, signal }) => {
    const tool = registry.find(name) ?? registry.list().find(({ short }) => short === name);
    const down = connections
      .flatMap(({ failures }) => failures)
      .find(({ server }) => name.startsWith(`mcp__${server}__`));
    if (!tool && down) {
      const message = `"${name}" cannot run, because the MCP server "${down.server}" did not start.`;
      return report(fail("failed", message), flags.json === true);
    }
    report(await router.dispatch({ name: tool?.name ?? name, arguments: args }, { signal }), flags.json === true);
  });
}

async function argumentsOf(flag: string): Promise<Record<string, unknown>> {
  const text = flag === "-" ? required(await readUserText("/dev/stdin")) : flag;
  const args = required(parseUserJson(text, "--args"));
  if (isObject(args)) return args;
  throw new ConfigError(`--args must be a JSON object, such as '{"path":"a.txt"}'.`);
}

function report(result: Result<ToolOutput>, json: boolean): void {
  if (json) printJson(result);
  else for (const block of (result.ok ? result.value : result.error).content ?? []) show(block);
  if (result.ok) return;
  const { kind, message } = result.error;
  say(message);
  process.exitCode = kind === "unknown-tool" || kind === "invalid-arguments" ? WRONG_CALL : FAILED_JOB;
}

function show(block: ContentBlock): void {
  if (block.type === "text") print(block.text);
  else if (block.type === "resource_link") print(block.uri);
  else if (block.type === "resource" && "text" in block.resource) print(block.resource.text);
  else say(`The result holds a binary ${block.type}, which only --json prints.`);
}
