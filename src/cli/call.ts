import { Command, Option } from "commander";
import { APPROVAL_POLICIES, type ApprovalPolicy, SANDBOX_MODES, type SandboxMode } from "../core/policy.ts";
import { examples } from "./output.ts";
import { type ToolFlags, withToolFlags } from "./tool-flags.ts";

export interface CallFlags extends ToolFlags {
  readonly args: string;
  readonly json?: boolean;
  readonly cwd?: string;
  readonly sandbox?: SandboxMode;
  readonly approval?: ApprovalPolicy;
  readonly yes?: boolean;
}

export function callCommand(): Command {
  return withToolFlags(new Command("call"))
    .description("Run one tool and print its result")
    .argument("<name>", "the tool's name or short name")
    .option("--args <json>", "the arguments as a JSON object, or - to read them from stdin", "{}")
    .option("--json", "print the whole result as JSON, also when the call fails")
    .option("-C, --cwd <dir>", "the workspace; by default the current folder")
    .addOption(new Option("--sandbox <mode>", "where it may write; by default workspace-write").choices(SANDBOX_MODES))
    .addOption(
      new Option("--approval <policy>", "what needs approval; by default on-request").choices(APPROVAL_POLICIES),
    )
    .option("-y, --yes", "approve whatever needs approval; without it, that is refused")
    .addHelpText(
      "after",
      examples(
        `toolrack call shell --model gpt-5-codex --args '{"command":["git","status"]}'`,
        `toolrack call mcp__everything__echo --mcp-config .mcp.json --args '{"message":"hi"}' --json`,
        "toolrack call write_file --model claude-sonnet-4-5 --args - < arguments.json",
      ),
    )
    .action(async (name: string, flags: CallFlags) => (await import("./call-run.ts")).call(name, flags));
}
