import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readConfig } from "../../src/hosts/config/config-file.ts";
import { loadHosts } from "../../src/hosts/index.ts";
import { runCli } from "../cli/run-cli.ts";
import { unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";

export const { registry } = await loadHosts();
export const host = (name) => registry.find(name);

/** A throwaway home with the project in `work/`. Of this process's environment it has only the PATH. */
export function throwaway(files = {}, variables = (_home) => ({})) {
  const home = scratch(files);
  const cwd = join(home, "work");
  mkdirSync(cwd, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...variables(home) };
  const text = (path) => readFileSync(join(home, path), "utf8");
  return {
    home,
    cwd,
    env,
    text,
    write: (path, content) => writeFileSync(join(home, path), content),
    mode: (path) => statSync(join(home, path)).mode & 0o777,
    data: (path) => unwrap(readConfig(join(home, path), path.endsWith("toml") ? "toml" : "jsonc")).data,
    /** Every file but toolrack's own. */
    files: () =>
      Object.fromEntries(
        readdirSync(home, { recursive: true })
          .filter((path) => !path.startsWith(".config/toolrack") && statSync(join(home, path)).isFile())
          .map((path) => [path, text(path)]),
      ),
    cli: (args, input = "") => runCli(typeof args === "string" ? args.split(" ") : args, { cwd, env, input }),
  };
}
