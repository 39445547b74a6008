import type { JsonObject, JsonValue } from "../core/json.ts";

/** Whose files an operation works on. Nothing in this room reads the process's own home, folder or environment. */
export interface Place {
  readonly home: string;
  /** The project. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const FORMATS = ["json", "jsonc", "toml", "env"] as const;

export interface ConfigPath {
  /** Where the file usually is: under `~/`, absolute, or relative to the project. */
  readonly path: string;
  readonly format: (typeof FORMATS)[number];
  /** The paths that the host tries, strongest first. If none exists, the one named like `path` is made. */
  readonly locate?: (place: Place) => readonly string[];
  /** The host merges all of them that exist. By default it reads only the first. */
  readonly layered?: boolean;
  /** False for a `jsonc` file whose host takes comments but no comma before a closing bracket. */
  readonly trailingCommas?: boolean;
  /** Sentences on whatever, in a file that parses, would stop the host from loading it. */
  readonly faults?: (data: JsonObject) => readonly string[];
}

export const SCOPES = ["user", "project"] as const;
export type Scope = (typeof SCOPES)[number];

export type Transport = "stdio" | "http" | "sse" | "ws";

/** An MCP server in no host's form. It has `command` if its transport is stdio, and otherwise `url`. */
export interface Server {
  readonly transport: Transport;
  readonly command?: string | undefined;
  readonly args?: readonly string[] | undefined;
  readonly env?: Readonly<Record<string, string>> | undefined;
  readonly cwd?: string | undefined;
  readonly url?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly enabled?: boolean | undefined;
  readonly enabledTools?: readonly string[] | undefined;
  readonly disabledTools?: readonly string[] | undefined;
}

export interface McpAdapter {
  readonly files: { readonly [S in Scope]?: ConfigPath };
  /** The key of the table of servers. */
  readonly key: string;
  /** Each transport that the host has, with the `type` to write for it, or null for none. Default: stdio and http. */
  readonly types?: { readonly [T in Transport]?: string | null };
  /** The host's names for fields. `command`, `args`, `env`, `url` and `headers` are assumed; the rest only if named. */
  readonly fields?: { readonly [F in Exclude<keyof Server, "transport">]?: string };
  /** The ways in which the host refers to a variable, such as `{env:NAME}`, with `DEFAULT` for a fallback. */
  readonly variables?: readonly string[];
  /** The server names that the host takes, and that rule in words. */
  readonly names?: { readonly pattern: RegExp; readonly rule: string };
  /** Told to the user after a server is added in that scope. */
  readonly notes?: { readonly [S in Scope]?: string };
  /** For what a change of names cannot say: the last step before an entry is written, and the first after it is read. */
  readonly encode?: (entry: JsonObject) => JsonObject;
  readonly decode?: (entry: JsonObject) => JsonObject;
}

/** Where a host sends its model requests. */
export interface Endpoint {
  /** The stored provider's name, for a host whose files keep it. */
  readonly name?: string | undefined;
  readonly baseUrl?: string | undefined;
  readonly apiKey?: string | undefined;
  readonly model?: string | undefined;
}

export interface Provider extends Endpoint {
  readonly name: string;
  readonly baseUrl: string;
  readonly apiKey: string;
}

export interface Preset {
  readonly id: string;
  readonly baseUrl: string;
  readonly model?: string;
}

/** Sets the value at a path of keys. `undefined` removes it. */
export interface Edit {
  readonly path: readonly string[];
  readonly value: JsonValue | undefined;
}

export interface Switch {
  /** Absent when the provider in use is removed. */
  readonly next: Provider | undefined;
  /** The stored provider that the files now name. It has a model only if the files still name that too. */
  readonly previous: Provider | undefined;
}

/** `File` is the adapter's own names for its files. */
export interface ServiceAdapter<File extends string = string> {
  readonly files: { readonly [F in File]: ConfigPath };
  readonly presets?: readonly Preset[];
  /** The host cannot name a provider without naming a model. */
  readonly needsModel?: boolean;
  /** What the files say now. */
  read(live: { readonly [F in File]: JsonObject }): Endpoint;
  /** After these edits, `read` must give `next`. Throw to refuse the switch. */
  edits(change: Switch, live: { readonly [F in File]: JsonObject }): { readonly [F in File]?: readonly Edit[] };
  /** Told to the user after a switch: whatever may keep it from working. */
  notes?(live: { readonly [F in File]: JsonObject }, place: Place, next: Provider): readonly string[];
}

/** One coding host. Its commands and its console page are made from this. */
export interface HostDescriptor {
  readonly id: string;
  readonly short: string;
  readonly displayName: string;
  /** The host counts as installed if one of these is on the PATH. They are never run. */
  readonly programs?: readonly string[];
  readonly configPaths: readonly ConfigPath[];
  readonly capabilities: readonly ("service" | "mcp")[];
  readonly adapters: { readonly service?: ServiceAdapter; readonly mcp?: McpAdapter };
}
