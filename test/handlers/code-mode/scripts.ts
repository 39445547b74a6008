import { buildSpecs, toolsConfig } from "../../../src/index.ts";
import { routerOf } from "../../router/tools.ts";
import { textOf } from "../../support/results.ts";

/** A router with the built-ins, `exec` and `wait` among them, and `tools`. */
export function scripted(tools = [], options = {}) {
  const builtIns = buildSpecs(toolsConfig({ model: "gpt-5.5", features: { code_mode: true } }))
    .build()
    .list();
  const router = routerOf([...builtIns, ...tools], options);
  const exec = (input, more?) => router.call("exec", { input }, more);
  return Object.assign(router, {
    exec,
    wait: (args = {}, more?) => router.call("wait", { cell_id: "1", yield_time_ms: 60_000, ...args }, more),
    /** Leaves the script running as a cell. */
    detach: (source, more?) => exec(`// @exec: {"yield_time_ms": 0}\n${source}`, more),
    /** Waits for the script's end, however slow the machine. */
    run: (source, more?) => exec(`// @exec: {"yield_time_ms": 60000}\n${source}`, more),
  });
}

export const printed = (result) => textOf(result).split("Output:\n")[1];
