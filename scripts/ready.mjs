// Makes a fresh clone runnable: installs if node_modules lacks what the lockfile names, then builds.
// It leaves out the declarations, so that a type error never stops a run or a test.
// Everything it prints goes to stderr, so `npm start` keeps stdout for data.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const has = (path) => existsSync(join(root, path));
const packagesIn = (lockfile) => (has(lockfile) ? JSON.parse(readFileSync(join(root, lockfile), "utf8")).packages : {});

function run(command) {
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`"${command}" failed.`);
  process.exit(1);
}

const installed = packagesIn("node_modules/.package-lock.json");
const isMissing = ([path, { version, optional, devOptional }]) =>
  path !== "" && (installed[path] ? installed[path].version !== version : !optional && !devOptional);

if (Object.entries(packagesIn("package-lock.json")).some(isMissing))
  run("npm ci --ignore-scripts --include=dev --loglevel=error");
run("node scripts/build.mjs --js");
