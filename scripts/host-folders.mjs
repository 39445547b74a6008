// Every bundle of src/hosts/load-hosts.ts takes this as esbuild's `define`, since a bundle has no folders to read.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const tools = fileURLToPath(new URL("../src/hosts/tools", import.meta.url));
const folders = readdirSync(tools).filter((name) => existsSync(join(tools, name, "descriptor.ts")));

export const hostFolders = { BUNDLED_HOST_FOLDERS: JSON.stringify(folders.sort()) };
