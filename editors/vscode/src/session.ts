import { messageOf } from "../../../src/core/errors.ts";
import { loadTools } from "../../../src/load-tools.ts";
import type { McpConnection } from "../../../src/mcp/index.ts";
import { Service } from "../../../src/serve/service.ts";
import type { Tool } from "../../../src/tool.ts";
import type { BridgeHost } from "./bridge.ts";
import { WINDOW, withBuiltIns } from "./built-ins.ts";
import type { Catalog } from "./messages.ts";
import type { Settings } from "./settings.ts";

/** The window's conversation under one set of settings. */
export class Session {
  readonly settings: Settings;
  readonly startedAt = Date.now();
  readonly #service: Service;
  readonly #onChange: () => void;
  readonly #closing = new AbortController();
  readonly #own: Tool[] = [];
  readonly #connections: McpConnection[] = [];
  readonly #notices = new Set<string>();
  #loading: Promise<unknown> | undefined;

  constructor(settings: Settings, onChange: () => void) {
    const { cwd, sandbox, approval, trusted } = settings;
    this.settings = settings;
    this.#onChange = onChange;
    this.#service = new Service(withBuiltIns().build(), { router: { cwd, sandbox, approval } });
    if (!trusted) this.#notices.add("This workspace is not trusted, so only the built-in tools run, read-only.");
  }

  readonly call: BridgeHost["call"] = (call, options) => this.#service.call(WINDOW, call, options);

  catalog(): Catalog {
    const { toolsDirs, mcpConfigs } = this.settings;
    const waiting = !this.#loading && toolsDirs.length + mcpConfigs.length > 0;
    const notices = [...this.#notices, ...(waiting ? ['To list your own tools too, run "toolrack: Open Panel".'] : [])];
    return { tools: this.#service.list(WINDOW), notices };
  }

  /** Adds the tools that the settings name, once. Only the panel needs them here: a model gets them over MCP. */
  loadConfigured(): void {
    const { toolsDirs, mcpConfigs } = this.settings;
    this.#loading ??= Promise.all([
      ...toolsDirs.map((dir) => this.#update(() => this.#loadFolder(dir))),
      ...mcpConfigs.map((file) => this.#update(() => this.#connect(file))),
    ]);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#service.stop(0), this.#loading]);
    await Promise.all(this.#connections.map((connection) => connection.close()));
  }

  async #loadFolder(dir: string): Promise<void> {
    const { tools, failures } = await loadTools(dir);
    for (const { message } of failures) this.#notices.add(message);
    this.#own.push(...tools);
  }

  async #connect(file: string): Promise<void> {
    const { connectMcp } = await import("../../../src/mcp/index.ts");
    const connection = await connectMcp(file, { cwd: this.settings.cwd, signal: this.#closing.signal });
    for (const { message } of connection.failures) this.#notices.add(message);
    this.#connections.push(connection);
    connection.onChange(() => this.#update());
  }

  /** What cannot be loaded becomes a notice, and the other tools go on. */
  async #update(load?: () => Promise<void>): Promise<void> {
    const note = (error: unknown): unknown => this.#notices.add(messageOf(error));
    await load?.().catch(note);
    try {
      let builder = withBuiltIns(this.#connections.flatMap(({ servers }) => servers));
      for (const tool of this.#own) {
        try {
          builder = builder.add(tool);
        } catch (error) {
          note(error);
        }
      }
      this.#service.replace(builder.build());
    } catch (error) {
      note(error);
    }
    this.#onChange();
  }
}
