import { Command } from "commander";
import { VERSION } from "../core/version.ts";
import { applyPatchCommand } from "./apply-patch.ts";
import { callCommand } from "./call.ts";
import { checkCommand } from "./check.ts";
import { consoleCommand } from "./console.ts";
import { dumpCommand } from "./dump.ts";
import { hostsCommand } from "./hosts.ts";
import { modelsCommand } from "./models.ts";
import { examples } from "./output.ts";
import { runCommand } from "./run.ts";
import { serveCommand } from "./serve.ts";

/** A command's file declares its flags and imports the rest when it runs, so that `--help` loads almost nothing. */
export const createProgram = (): Command =>
  new Command("toolrack")
    .description("Shows the tools that a model gets, in any provider's dialect, and runs them.")
    .version(VERSION)
    .addCommand(dumpCommand())
    .addCommand(modelsCommand())
    .addCommand(checkCommand())
    .addCommand(callCommand())
    .addCommand(applyPatchCommand())
    .addCommand(runCommand())
    .addCommand(serveCommand())
    .addCommand(hostsCommand())
    .addCommand(consoleCommand())
    .addHelpText(
      "after",
      `${examples(
        "toolrack dump --model gpt-5-codex",
        "toolrack dump --mcp-config .mcp.json --wire anthropic",
        `toolrack call read_file --model claude-sonnet-4-5 --args '{"file_path":"README.md"}'`,
      )}\n\nData goes to stdout, and all else to stderr. Exit 0 is success, 1 a failed job, 2 a wrong call.`,
    );
