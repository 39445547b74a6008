import { type Context, createContext, Script } from "node:vm";
import { codeOf } from "../core/errors.ts";

let runner: { readonly script: Script; readonly context: Context } | undefined;

/**
 * Runs synchronous work and stops it after `ms`, even inside a regular expression. This keeps JavaScript's own
 * regex semantics, lookarounds included, which a linear-time engine would refuse. Gives `undefined` if it was stopped.
 */
export function withDeadline<T>(ms: number, work: () => T): { readonly value: T } | undefined {
  runner ??= { script: new Script("work()"), context: createContext({}) };
  const { script, context } = runner;
  // The clock is the wall's. Time in which a busy machine ran something else earns another try.
  for (let tries = 0; tries < 3; tries++) {
    const before = process.cpuUsage();
    context.work = work;
    try {
      return { value: script.runInContext(context, { timeout: ms }) as T };
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      if (process.cpuUsage(before).user / 1000 > ms / 2) break;
    } finally {
      context.work = undefined;
    }
  }
  return undefined;
}
