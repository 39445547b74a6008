import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ConfigError, messageOf } from "../core/errors.ts";
import type { HostDescriptor } from "./descriptor.ts";
import { HostRegistry } from "./registry.ts";

export interface LoadedHosts {
  readonly registry: HostRegistry;
  /** Hosts that were left out. `message` names the file, and is ready to print. */
  readonly failures: readonly { readonly file: string; readonly message: string }[];
}

/** A bundle has no folders to read, so the build reads them for it: see scripts/host-folders.mjs. */
declare const BUNDLED_HOST_FOLDERS: readonly string[] | undefined;

function builtInFolders(): readonly string[] {
  if (typeof BUNDLED_HOST_FOLDERS !== "undefined") return BUNDLED_HOST_FOLDERS;
  const tools = fileURLToPath(new URL("tools", import.meta.url));
  return readdirSync(tools)
    .filter((name) => existsSync(join(tools, name, "descriptor.ts")))
    .sort();
}

const EXTENSIONS = ["ts", "mts", "js", "mjs"];
const descriptorIn = (folder: string): string | undefined =>
  EXTENSIONS.map((extension) => join(folder, `descriptor.${extension}`)).find((file) => existsSync(file));

function descriptorsIn(dir: string): readonly string[] {
  if (!existsSync(dir) || !statSync(dir).isDirectory()) throw new ConfigError(`${dir} is not a folder of hosts.`);
  const folders = readdirSync(dir).filter((name) => !/^[._]|^node_modules$/.test(name));
  const files = [".", ...folders.sort()].flatMap((name) => descriptorIn(join(dir, name)) ?? []);
  if (files.length === 0) throw new ConfigError(`${dir} has no host. Each is a folder with descriptor.ts or .mjs.`);
  return files;
}

/**
 * Loads the built-in hosts, and then the default export of each `DIR/<id>/descriptor.{ts,js,mjs}`. This runs the
 * files' code. A broken host is named with its error, and the others load.
 * @throws ConfigError if one of `dirs` holds no host.
 *
 * @example
 * const { registry, failures } = await loadHosts(["my-hosts"]);
 */
export async function loadHosts(dirs: readonly string[] = []): Promise<LoadedHosts> {
  const files = new Set(dirs.flatMap((dir) => descriptorsIn(resolve(dir))));
  const registry = new HostRegistry();
  const failures: { file: string; message: string }[] = [];
  const add = async (file: string, loading: Promise<{ default?: unknown }>): Promise<void> => {
    try {
      const descriptor = (await loading).default;
      if (descriptor === undefined) throw new ConfigError("It has no default export. Write: export default { id, … }");
      registry.register(descriptor as HostDescriptor);
    } catch (error) {
      failures.push({ file, message: `${file}: ${messageOf(error)}` });
    }
  };
  for (const id of builtInFolders()) await add(id, import(`./tools/${id}/descriptor.ts`));
  if (files.size > 0) {
    const load = (await import("../load-tools.ts")).moduleLoader();
    for (const file of files) await add(file, load(file));
  }
  return { registry, failures };
}
