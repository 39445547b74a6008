import { getOwn, type JsonValue } from "../core/json.ts";
import { unknownName } from "../core/nearest.ts";
import { fail, ok, type Result } from "../core/result.ts";
import type { HostDescriptor, Place, Scope } from "./descriptor.ts";
import { carryOut, type Outcome, type Plan } from "./outcome.ts";
import { asPlainText, readEntry } from "./server-entry.ts";
import { type Addition, additionOf, openServers, planOf, type ServerOptions, type ServerTable } from "./servers.ts";
import { formsOf, mapTexts, translate } from "./variables.ts";

export interface CopyOptions extends ServerOptions {
  /** Default: every server of the scope. */
  readonly names?: readonly string[] | undefined;
  /** Default: `scope`. */
  readonly toScope?: Scope | undefined;
}

export interface CopyOutcome extends Outcome {
  /** A sentence for each server that a host could not take. The others are copied. */
  readonly skipped: readonly string[];
}

function copyOf(from: ServerTable, to: ServerTable, name: string, raw: JsonValue, replace?: boolean): Result<Addition> {
  const read = readEntry(from.adapter, raw);
  if (!read.ok) return read;
  const { server, extra } = read.value;
  if (extra.disabled === true) return fail("failed", "It is turned off.");
  const losses = Object.keys(extra).map((key) => `"${key}" is not copied to ${to.host.displayName}.`);
  const [source, target] = [formsOf(from.adapter), formsOf(to.adapter)];
  const stuck = (reference: string): void => {
    if (source.join() !== target.join()) losses.push(asPlainText(to.host, reference));
  };
  const addition = additionOf(
    to,
    name,
    mapTexts(server, (text) => translate(text, source, target, stuck)),
    replace,
  );
  if (!addition.ok || addition.value.edits.length === 0) return addition;
  return ok({ ...addition.value, notes: [...losses.map((loss) => `${name}: ${loss}`), ...addition.value.notes] });
}

/** Copies servers into each target's own form, and notes whatever that form cannot say. */
export function copyServers(
  from: HostDescriptor,
  targets: readonly HostDescriptor[],
  place: Place,
  options: CopyOptions = {},
): Result<CopyOutcome> {
  const source = openServers(from, place, options.scope);
  if (!source.ok) return source;
  const { entries, file, scope } = source.value;
  const names = options.names?.length ? [...new Set(options.names)] : Object.keys(entries);
  const unknown = names.find((name) => !Object.hasOwn(entries, name));
  if (unknown !== undefined)
    return fail("failed", `${file.path}: ${unknownName("server", unknown, Object.keys(entries))}`);
  if (names.length === 0) return fail("failed", `${file.path} has no servers to copy.`);

  const plans: Plan[] = [];
  const skipped: string[] = [];
  const paths = new Set([file.path]);
  for (const host of new Set(targets)) {
    const target = openServers(host, place, options.toScope ?? scope);
    if (!target.ok) return target;
    const { path } = target.value.file;
    if (paths.has(path)) {
      plans.push({ changes: [], notes: [`${host.displayName} reads ${path} too, so it needs no copy.`], secrets: [] });
      continue;
    }
    paths.add(path);
    const additions = names.flatMap((name) => {
      const copy = copyOf(source.value, target.value, name, getOwn(entries, name) ?? null, options.replace);
      if (!copy.ok) skipped.push(`${name} is not copied to ${host.displayName}. ${copy.error.message}`);
      return copy.ok ? [copy.value] : [];
    });
    const plan = planOf(target.value, additions);
    if (!plan.ok) return plan;
    plans.push(plan.value);
  }
  const outcome = carryOut(plans, place, options);
  return outcome.ok ? ok({ ...outcome.value, skipped }) : outcome;
}
