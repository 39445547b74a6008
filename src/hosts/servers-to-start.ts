import { fail, ok, type Result } from "../core/result.ts";
import type { HostDescriptor, Place, Server } from "./descriptor.ts";
import { readEntry } from "./server-entry.ts";
import { openServers, scopesOf } from "./servers.ts";
import { COMMON_FORMS, formsOf, mapTexts, translate } from "./variables.ts";

/** The hosts whose servers some process above this one is already starting. It is handed down to each of them. */
const CHAIN = "TOOLRACK_FROM_HOSTS";

export interface ServersToStart {
  /** Entries for `connectMcp`. These hold secrets. */
  readonly mcpServers: Readonly<Record<string, object>>;
  readonly notes: readonly string[];
}

const readsAnyOf = ({ args = [] }: Server, hosts: readonly HostDescriptor[]): boolean => {
  const line = ` ${args.join(" ").replaceAll("--from-host=", "--from-host ")} `;
  return hosts.some(({ id, short }) => [id, short].some((name) => line.includes(` --from-host ${name} `)));
};

/** A host that expands nothing passes on a variable only if it is set, and means any other `${…}` as text. */
function asUnexpanded(server: Server, { env }: Place): Server {
  const passedOn = (table: Server["env"]): Server["env"] =>
    table &&
    Object.fromEntries(
      Object.entries(table).filter(([, value]) => {
        const name = /^\$\{(\w+)\}$/.exec(value)?.[1];
        return name === undefined || env[name] !== undefined;
      }),
    );
  const plain = mapTexts(server, (text) => text.replaceAll("${", () => "$${"));
  return { ...plain, env: passedOn(server.env), headers: passedOn(server.headers) };
}

/**
 * The servers of the hosts, the project's over the user's and an earlier host's over a later one's. A host's files
 * may name `toolrack serve --from-host` itself, by any wrapper, so that never starts the same servers again.
 */
export function serversToStart(hosts: readonly HostDescriptor[], place: Place): Result<ServersToStart> {
  const above = place.env[CHAIN]?.split(",") ?? [];
  const chain = { [CHAIN]: [...above, ...hosts.map(({ id }) => id)].join(",") };
  const found = new Map<string, object>();
  const notes: string[] = [];
  for (const host of new Set(hosts)) {
    if (above.includes(host.id)) {
      notes.push(`${host.displayName}'s servers are left out: the toolrack that started this one has them.`);
      continue;
    }
    if (scopesOf(host).length === 0) return fail("invalid-arguments", `${host.displayName} has no MCP servers.`);
    for (const scope of scopesOf(host).toReversed()) {
      const table = openServers(host, place, scope);
      if (!table.ok) return table;
      const { adapter, entries, file } = table.value;
      for (const [name, raw] of Object.entries(entries).filter(([each]) => !found.has(each))) {
        const read = readEntry(adapter, raw);
        if (!read.ok || readsAnyOf(read.value.server, hosts)) {
          notes.push(`${file.path}: "${name}" is left out. ${read.ok ? "It would start itself." : read.error.message}`);
          continue;
        }
        const { server, extra } = read.value;
        const { transport, ...fields } = adapter.variables?.length
          ? mapTexts(server, (text) => translate(text, formsOf(adapter), COMMON_FORMS, () => {}))
          : asUnexpanded(server, place);
        found.set(name, { ...extra, ...fields, type: transport, env: { ...fields.env, ...chain } });
      }
    }
  }
  return ok({ mcpServers: Object.fromEntries(found), notes });
}
