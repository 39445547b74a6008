import { DEFAULT_LIMITS } from "../core/limits.ts";
import { fail, ok, type Result } from "../core/result.ts";
import type { Registry } from "../registry.ts";
import type { RouterOptions } from "../router/options.ts";
import { createRouter, createUnmodedRouter, type WireRouter } from "../router/router.ts";
import type { RouterState } from "../router/state.ts";

/** One caller's routers: its own task, and the child tasks that it started. */
export class CallerState {
  running = 0;
  /** In no mode, and never called: it only says which tools the caller has. */
  readonly listing: WireRouter<"mcp">;
  readonly #router: WireRouter<"mcp">;
  readonly #openTasks: number;
  /** The open child tasks, least recently used first. */
  readonly #tasks = new Set<string>();

  constructor(registry: Registry, options: Omit<RouterOptions, "wire" | "onTask">) {
    this.#router = createRouter(registry, { ...options, wire: "mcp" });
    this.listing = createUnmodedRouter(registry, { ...options, wire: "mcp" });
    this.#openTasks = options.limits?.openTasks ?? DEFAULT_LIMITS.openTasks;
  }

  routerFor(task: string | undefined): Result<WireRouter<"mcp">> {
    if (task === undefined) return ok(this.#router);
    const child = this.#router.task(task);
    if (!child)
      return fail("invalid-arguments", "You have no open task with that id on this server. Start one with new_task.");
    this.#tasks.delete(task);
    this.#tasks.add(task);
    return ok(child.router);
  }

  /** A remote caller never says that a task is over, so at the limit the one that was idle longest is closed. */
  async makeRoomForTasks(): Promise<void> {
    const open = new Map(tasksIn(this.#router.state()));
    for (const id of this.#tasks) if (!open.has(id)) this.#tasks.delete(id);
    for (const id of open.keys()) this.#tasks.add(id);
    const idlest = [...this.#tasks].slice(0, -1).find((id) => !open.get(id)?.tasks);
    if (open.size >= this.#openTasks && idlest !== undefined) await this.#router.task(idlest)?.router.close();
  }

  replace(registry: Registry): void {
    this.#router.replace(registry);
    this.listing.replace(registry);
  }

  close(): Promise<void> {
    return this.#router.close();
  }
}

const tasksIn = ({ tasks = [] }: RouterState): [string, RouterState][] =>
  tasks.flatMap(({ id, state }): [string, RouterState][] => [[id, state], ...tasksIn(state)]);
