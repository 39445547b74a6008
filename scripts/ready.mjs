// Makes a fresh clone runnable: installs when the lockfile is newer than node_modules, then builds.
// Everything it prints goes to stderr, so `npm start` keeps stdout for data.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { cwd: fileURLToPath(root), stdio: ["ignore", 2, 2] });

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  run("npm ci --ignore-scripts --include=dev");
}
run(`node scripts/build.mjs${modified("dist/index.d.ts") ? " --js" : ""}`);
