import type { Command, SyntaxNode } from "unbash";
import { fail, ok, type Result } from "../../core/result.ts";
import { isLiteral, parseScript, shellCallOf } from "./script.ts";

export interface PatchCall {
  readonly patch: string;
  /** The folder of a leading `cd`. */
  readonly folder?: string | undefined;
}

const HOW = "Send it as a command of its own:\napply_patch <<'EOF'\n*** Begin Patch\n...\n*** End Patch\nEOF";

const isPatchProgram = (name: string | undefined): boolean => name === "apply_patch" || name === "applypatch";

const isBarePatch = (text = ""): boolean => text.trimStart().startsWith("*** Begin Patch");

/** The one literal argument of a command that has nothing else. */
function onlyArgument({ prefix, suffix }: Command): string | undefined {
  const [word, ...rest] = [...prefix, ...suffix];
  return word?.type === "Word" && rest.length === 0 && isLiteral(word, "AnsiCQuoted") ? word.value : undefined;
}

/** A heredoc is taken as written even if its tag is unquoted: a `$` in a patch is meant for the file. */
function onlyInput({ prefix, suffix }: Command): string | undefined {
  const [input, ...rest] = [...prefix, ...suffix];
  if (rest.length > 0) return undefined;
  if (input?.type === "HereDoc")
    return input.operator === "<<-" ? input.body.text.replace(/^\t+/gm, "") : input.body.text;
  return input?.type === "HereString" && input.target && isLiteral(input.target, "AnsiCQuoted")
    ? input.target.value
    : undefined;
}

const named = (node: SyntaxNode | undefined, name: string): node is Command =>
  node?.type === "Command" && node.name?.value === name;

function patchOf(node: SyntaxNode | undefined): string | undefined {
  if (node?.type === "Command" && isPatchProgram(node.name?.value)) return onlyArgument(node) ?? onlyInput(node);
  if (node?.type !== "Pipeline" || node.commands.length !== 2) return undefined;
  const [source, sink] = node.commands;
  const piped = sink?.type === "Command" && isPatchProgram(sink.name?.value) && sink.suffix.length === 0;
  return piped && named(source, "cat") ? onlyInput(source) : undefined;
}

function callOf(node: SyntaxNode | undefined): PatchCall | undefined {
  const chained = node?.type === "AndOr" && node.operators.join() === "&&";
  const [first, last] = chained ? node.commands : [undefined, node];
  const folder = named(first, "cd") ? onlyArgument(first) : undefined;
  const patch = patchOf(last);
  return patch === undefined || (chained && folder === undefined) ? undefined : { patch, folder };
}

/** The patch that a command carries, `undefined` for any other command, or a hint for a patch that was sent wrongly. */
export function patchCallIn(argv: readonly string[]): Result<PatchCall | undefined> {
  const [program, patch] = argv;
  const script = shellCallOf(argv)?.script;
  if (isBarePatch(program) || isBarePatch(script)) return fail("invalid-arguments", `A patch is not a command. ${HOW}`);
  if (isPatchProgram(program)) {
    return patch !== undefined && argv.length === 2
      ? ok({ patch })
      : fail("invalid-arguments", 'apply_patch takes the whole patch as one argument: ["apply_patch", PATCH].');
  }
  if (script === undefined) return ok(undefined);
  const { root, commands } = parseScript(script);
  if (!commands.some(({ name }) => isPatchProgram(name?.value))) return ok(undefined);
  const call = root.commands.length === 1 && !root.errors?.length ? callOf(root.commands[0]?.command) : undefined;
  return call
    ? ok(call)
    : fail(
        "invalid-arguments",
        `Nothing was run: apply_patch cannot be mixed with other commands or expansions. ${HOW}`,
      );
}
