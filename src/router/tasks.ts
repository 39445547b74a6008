import { randomUUID } from "node:crypto";
import { fail } from "../core/result.ts";
import type { TaskBrief } from "../handlers/host.ts";
import type { Mode } from "../modes/mode.ts";
import { reply, toolResult } from "../tool.ts";
import type { Attempt } from "./context.ts";
import type { Router } from "./router.ts";
import { STATE_VERSION } from "./state.ts";

/** A child task, which `new_task` made. */
export interface Task<R = Router> {
  readonly id: string;
  /** 1 for a child of the harness's own conversation. */
  readonly depth: number;
  /** Its mode now. */
  readonly mode: Mode;
  readonly message: string;
  readonly todos?: string;
  /** Its own conversation: the parent's tools and options, with its own mode, shell sessions and turn order. */
  readonly router: R;
}

/** Drives a child task to its end. What it returns is `new_task`'s result, read as a handler's return value is. */
export type TaskRunner<R = Router> = (task: Task<R>, options: { readonly signal: AbortSignal }) => unknown;

/** Makes the child, and gives what a handler gives: the harness's result, or with no `onTask` the child's handle. */
export async function startTask({ call, lifetime, context }: Attempt, brief: TaskBrief): Promise<unknown> {
  const parent = call.conversation;
  const { taskDepth, openTasks } = parent.workspace.limits;
  if (parent.depth >= taskDepth) {
    return reply(
      fail("limit", `Tasks nest at most ${taskDepth} deep, and this one is at the limit. Do the work here.`),
    );
  }
  if (parent.root.descendants().length >= openTasks) {
    return reply(fail("limit", `There are already ${openTasks} open tasks, which is the limit. Do the work here.`));
  }
  const { mode, ...told } = brief;
  const child = parent.addChild(
    { id: `task_${randomUUID()}`, ...told },
    { version: STATE_VERSION, grants: [...parent.grants], mode },
    context,
  );
  const task = child.handle();
  const { onTask } = parent.options;
  if (!onTask) return toolResult([`Started the task ${task.id} in the mode ${mode}.`], { taskId: task.id, mode });
  const close = (): Promise<void> => child.close();
  lifetime.signal.addEventListener("abort", close, { once: true });
  try {
    return (await onTask(task, { signal: lifetime.signal })) ?? "The task finished, and reported nothing.";
  } finally {
    await close();
  }
}
