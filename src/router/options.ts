import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { ConfigError } from "../core/errors.ts";
import { DEFAULT_LIMITS, type RouterLimits } from "../core/limits.ts";
import { oneOf } from "../core/nearest.ts";
import type { ApprovalPolicy, SandboxMode, ShellOptions } from "../core/policy.ts";
import type { LoadedModes } from "../modes/load-modes.ts";
import type { WireOptions } from "../wire/tool-set.ts";
import type { Router } from "./router.ts";
import type { SearchOptions } from "./search.ts";
import type { RouterState } from "./state.ts";
import type { TaskRunner } from "./tasks.ts";
import type { Approver, EventListener, Middleware } from "./types.ts";

export interface RouterOptions<Context = unknown, Child = Router> extends Partial<WireOptions> {
  /** The workspace. Default: the process's working directory. */
  readonly cwd?: string | undefined;
  /** Default: `workspace-write`. */
  readonly sandbox?: SandboxMode | undefined;
  /** Folders that `workspace-write` allows beside the workspace. */
  readonly writableRoots?: readonly string[] | undefined;
  readonly shell?: ShellOptions | undefined;
  /** Default: `on-request`. */
  readonly approval?: ApprovalPolicy | undefined;
  /** Without it, whatever needs approval is refused. */
  readonly approve?: Approver | undefined;
  /** When given, a tool that needs any other scope is neither shown nor run. `*` stands for every scope. */
  readonly scopes?: readonly string[] | undefined;
  /** Named sets of scopes. */
  readonly roles?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Adds the scopes of these `roles` to `scopes`. */
  readonly role?: string | readonly string[] | undefined;
  /** When given, a tool or call that needs any other capability is neither shown nor run, in any mode. `*` is all. */
  readonly capabilities?: readonly string[] | undefined;
  /** The slug of the mode to start in. The mode in `state` wins over it. */
  readonly mode?: string | undefined;
  /** What `loadModes` gave. Default: the modes for `cwd`, read on first need. */
  readonly modes?: LoadedModes | undefined;
  /** Drives each child task of `new_task`. Without it, the call gives the child's id, for `router.task`. */
  readonly onTask?: TaskRunner<Child> | undefined;
  /** The harness's own value, given to every handler as `ctx.context`. */
  readonly context?: Context;
  /** What `state()` gave, to carry a conversation on in another process. */
  readonly state?: RouterState | undefined;
  readonly middleware?: readonly Middleware<Context>[] | undefined;
  readonly onEvent?: EventListener | undefined;
  /** `false` keeps tool search off, whatever the config says and however many tools there are. */
  readonly search?: SearchOptions | false | undefined;
  readonly limits?: Partial<RouterLimits> | undefined;
}

const KEYS = Object.keys({
  wire: 0,
  strict: 0,
  maxDescriptionLength: 0,
  cwd: 0,
  sandbox: 0,
  writableRoots: 0,
  shell: 0,
  approval: 0,
  approve: 0,
  scopes: 0,
  roles: 0,
  role: 0,
  capabilities: 0,
  mode: 0,
  modes: 0,
  onTask: 0,
  context: 0,
  state: 0,
  middleware: 0,
  onEvent: 0,
  search: 0,
  limits: 0,
} satisfies Record<Exclude<keyof RouterOptions, "functionsOnly">, 0>);

/** A misspelt option would silently leave a safeguard at its default. */
export function checkOptions(options: RouterOptions<never> | RouterOptions): void {
  for (const key of Object.keys(options)) oneOf("router option", key, KEYS);
  if (options.search !== undefined && options.search !== false) checkSearch(options.search);
  for (const key of ["scopes", "capabilities", "writableRoots", "middleware"] as const) {
    if (options[key] !== undefined && !Array.isArray(options[key])) throw new ConfigError(`${key} must be a list.`);
  }
  const odd = options.middleware?.findIndex((layer) => typeof layer !== "function") ?? -1;
  if (odd >= 0) throw new ConfigError(`middleware[${odd}] must be a function (call, ctx, next).`);
  for (const key of ["approve", "onEvent", "onTask"] as const) {
    if (options[key] != null && typeof options[key] !== "function") throw new ConfigError(`${key} must be a function.`);
  }
}

/** `undefined` means that the conversation is not limited by scopes. */
export function scopesOf({ scopes, roles = {}, role }: RouterOptions): ReadonlySet<string> | undefined {
  if (scopes === undefined && role === undefined) return undefined;
  const granted = [role ?? []].flat().flatMap((name) => roles[oneOf("role", name, Object.keys(roles))] ?? []);
  const all = new Set([...(scopes ?? []), ...granted]);
  return all.has("*") ? undefined : all;
}

export function limitsOf(changes: Partial<RouterLimits> = {}): RouterLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [key, value] of Object.entries(changes)) {
    const name = oneOf("limit", key, Object.keys(DEFAULT_LIMITS) as (keyof RouterLimits)[]);
    if (value === undefined) continue;
    if (typeof value !== "number" || !(value > 0)) throw new ConfigError(`limits.${key} must be a number above zero.`);
    limits[name] = value;
  }
  return limits;
}

export function realFolder(option: string, path: string, from = "."): string {
  const full = resolve(from, path);
  if (statSync(full, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(full);
  throw new ConfigError(`${option} must be a folder that exists, and ${full} is not.`);
}

function checkSearch(search: SearchOptions): void {
  if (typeof search !== "object" || search === null) {
    throw new ConfigError("search must be an object or false. The feature tool_search turns it on.");
  }
  for (const key of Object.keys(search)) oneOf("search option", key, ["pinned", "tokenBudget", "ranker"]);
  const { pinned = [], tokenBudget = 0, ranker } = search;
  if (!Array.isArray(pinned)) throw new ConfigError("search.pinned must be a list of names.");
  if (!(tokenBudget >= 0)) throw new ConfigError("search.tokenBudget must be a number, zero or more.");
  if (ranker !== undefined && typeof ranker !== "function") throw new ConfigError("search.ranker must be a function.");
}
