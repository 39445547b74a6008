import { Array as ArrayType, Integer, Object as ObjectType, Optional, String as StringType } from "typebox";
import type { NativeSpec } from "../tool-spec.ts";
import { choice, closed, functionSpec, optionalCount, optionalFlag, optionalText, text } from "./fields.ts";

const workdir = optionalText("Folder to run in. Default: the working directory.");
const timeout_ms = optionalCount("The command is killed after this long. Default: 10000.");
const login = optionalFlag("Run the shell as a login shell. Default: true.");
const justification = optionalText("With an escalation: one sentence that tells the user why it is needed.");
const sandbox_permissions = Optional(
  choice(["use_default", "require_escalated"], "require_escalated asks the user to run this outside the sandbox."),
);

const argv = {
  command: ArrayType(StringType(), {
    minItems: 1,
    description: 'Program and arguments. No shell reads them: for shell syntax use ["bash", "-lc", SCRIPT].',
  }),
  workdir,
  timeout_ms,
  with_escalated_permissions: optionalFlag("Ask the user to run this outside the sandbox."),
  justification,
};

export const shellSpec = functionSpec("shell", "Run a program and return its output and exit code.", argv);

const localShellInput = closed({
  ...argv,
  env: Optional(ObjectType({}, { additionalProperties: StringType(), description: "Variables to set." })),
});

export const localShellSpec: NativeSpec<typeof localShellInput> = {
  kind: "local-shell",
  name: "local_shell",
  description: shellSpec.description,
  inputSchema: localShellInput,
};

export const shellCommandSpec = functionSpec(
  "shell_command",
  "Run a shell script and return its output and exit code.",
  {
    command: text("The script."),
    workdir,
    login,
    timeout_ms,
    sandbox_permissions,
    justification,
  },
);

const max_output_tokens = optionalCount("Longer output is cut in the middle. Default: 10000.");

export const execCommandSpec = functionSpec(
  "exec_command",
  "Run a shell script. If it is still running after the wait, the result gives a session ID for write_stdin.",
  {
    cmd: text("The script."),
    workdir,
    shell: optionalText("The shell program. Default: bash."),
    login,
    tty: optionalFlag("Give the command a terminal, for interactive programs. Default: pipes."),
    yield_time_ms: optionalCount("How long to wait for it to end. Default: 10000.", 0),
    max_output_tokens,
    sandbox_permissions,
    justification,
  },
);

export const writeStdinSpec = functionSpec(
  "write_stdin",
  "Send input to a running exec_command session, and return its new output.",
  {
    session_id: Integer({ description: "The session ID that exec_command gave." }),
    chars: optionalText("What to send. Leave out to only read. \\u0003 interrupts; \\u0004 ends the input."),
    yield_time_ms: optionalCount("How long to wait for output. Default: 250, or 5000 when only reading.", 0),
    max_output_tokens,
  },
);
