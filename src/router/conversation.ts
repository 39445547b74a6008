import type { Registry } from "../registry.ts";
import { Lifetime } from "./lifetime.ts";
import { checkOptions, type RouterOptions } from "./options.ts";
import { type RouterState, readState, STATE_VERSION } from "./state.ts";
import { Turns } from "./turns.ts";
import { RouterWorkspace } from "./workspace.ts";

/** All that changes in one conversation. Every wire's view of it shares this. */
export class Conversation {
  registry: Registry;
  readonly options: RouterOptions;
  readonly workspace: RouterWorkspace;
  readonly scopes: ReadonlySet<string> | undefined;
  /** What the user approved for the session. */
  readonly grants: Set<string>;
  readonly lifetime = new Lifetime();
  readonly turns = new Turns();
  #closed: Promise<void> | undefined;

  constructor(registry: Registry, options: RouterOptions) {
    checkOptions(options);
    this.registry = registry;
    this.options = { ...options };
    this.workspace = new RouterWorkspace(options);
    this.scopes = options.scopes && new Set(options.scopes);
    this.grants = new Set(readState(options.state).grants);
  }

  state(): RouterState {
    return { version: STATE_VERSION, grants: [...this.grants] };
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      this.lifetime.abort();
      await this.lifetime.idle();
      await this.workspace.close();
    })();
    return this.#closed;
  }
}
