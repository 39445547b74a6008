import { basename } from "node:path";
import { type Command, forEachChild, parse, type Script, type SyntaxNode, type Word, type WordPart } from "unbash";

const SHELLS: ReadonlySet<string> = new Set(["bash", "sh", "dash", "ash", "ksh", "zsh"]);

/** A command line that hands one script to a shell, such as `bash -lc SCRIPT`. */
export interface ShellCall {
  readonly shell: string;
  readonly options: readonly string[];
  readonly login: boolean;
  readonly script: string;
  readonly scriptIndex: number;
}

export function shellCallOf(argv: readonly string[]): ShellCall | undefined {
  const [shell = ""] = argv;
  if (!SHELLS.has(basename(shell))) return undefined;
  const isOption = (index: number): boolean =>
    /^--?[a-z]+$/i.test(argv[index] ?? "") || /^-[a-z]*o$/i.test(argv[index - 1] ?? "");
  let scriptIndex = 1;
  while (isOption(scriptIndex)) scriptIndex++;
  const options = argv.slice(1, scriptIndex);
  const has = (letter: string): boolean => options.some((option) => /^-\w/.test(option) && option.includes(letter));
  const script = argv[scriptIndex];
  if (script === undefined || !has("c")) return undefined;
  return { shell, options, login: has("l") || options.includes("--login"), script, scriptIndex };
}

export interface ParsedScript {
  readonly root: Script;
  /** Every simple command, however deeply it is nested. */
  readonly commands: readonly Command[];
  /** False if the parser had to guess anywhere. */
  readonly sound: boolean;
}

export function parseScript(source: string): ParsedScript {
  const root = parse(source);
  const commands: Command[] = [];
  let sound = true;
  const nodes: SyntaxNode[] = [root];
  for (const node of nodes) {
    if (node.type === "Command") commands.push(node);
    if (node.type === "Script" && node.errors?.length) sound = false;
    forEachChild(node, (child) => nodes.push(child));
  }
  return { root, commands, sound };
}

/** True if every part of the word is plain or quoted text, or of one of the `also` kinds. */
export function isLiteral({ parts = [] }: Word, ...also: readonly WordPart["type"][]): boolean {
  const passes = (part: WordPart): boolean =>
    (part.type === "Literal" ||
      part.type === "SingleQuoted" ||
      part.type === "DoubleQuoted" ||
      also.includes(part.type)) &&
    (!("parts" in part) || (part.parts ?? []).every(passes));
  return parts.every(passes);
}

/** A command's words without their quotes. Expansions stay as they were written. */
export const wordsOf = ({ name, args }: Command): readonly string[] =>
  name ? [name.value, ...args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))] : [];
