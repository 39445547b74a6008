import { Jobs } from "../../exec/jobs.ts";
import { SavedOutput } from "../../exec/saved-output.ts";
import { Sessions } from "../../exec/sessions.ts";
import type { Owned, Workspace } from "../host.ts";

export interface ShellState extends Owned {
  readonly jobs: Jobs;
  readonly sessions: Sessions;
  readonly saved: SavedOutput;
}

function createState(workspace: Workspace): ShellState {
  const jobs = new Jobs(workspace.limits.resultBytes);
  return {
    jobs,
    sessions: new Sessions(workspace.limits.shellSessions),
    saved: new SavedOutput(() => workspace.tempDir()),
    close: () => jobs.close(),
  };
}

/** What the shell tools keep for one conversation. Making it starts nothing. */
export const shellStateOf = (workspace: Workspace): ShellState => workspace.own(createState);
