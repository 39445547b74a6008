import type { Registry } from "../registry.ts";
import { describeExec } from "../spec/builtin/code-mode.ts";
import { isReadOnly, type Tool } from "../tool.ts";
import { ToolSet, type WireOptions } from "../wire/tool-set.ts";
import type { Offer } from "./offer.ts";
import { isExec } from "./search.ts";

/** How many selections of one registry's tools keep their planned request. */
const MAX_CACHED = 32;

const cache = new WeakMap<Registry, { readonly key: string; readonly offer: Offer; readonly set: ToolSet }[]>();

const isSame = (a: readonly Tool[] | undefined, b: readonly Tool[] | undefined): boolean =>
  a === b || (a?.length === b?.length && a?.every((tool, index) => tool === b?.[index]) === true);

/** The request for an offer. Routers on one registry share it, so a later turn converts nothing. */
export function toolSetFor(offer: Offer, registry: Registry, options: WireOptions): ToolSet {
  const { sent, deferred, declared, note } = offer;
  const key = `${options.wire} ${options.strict === true} ${options.maxDescriptionLength} ${options.functionsOnly} ${note === undefined}`;
  const cached = cache.get(registry) ?? [];
  const found = cached.find(
    ({ key: other, offer: was }) =>
      other === key && isSame(was.sent, sent) && isSame(was.deferred, deferred) && isSame(was.declared, declared),
  );
  if (found) return found.set;

  const specsOf = (tools: readonly Tool[]): Tool["spec"][] => tools.map((tool) => tool.spec);
  const tools = deferred ? [...sent, ...deferred] : sent;
  const exec = declared && sent.find(isExec);
  const set = new ToolSet(specsOf(tools), options, {
    names: [...registry.list(), ...tools.filter(({ name }) => !registry.find(name))].map(({ name }) => name),
    readOnly: new Set(specsOf(tools.filter(isReadOnly))),
    deferred: deferred && new Set(specsOf(deferred)),
    ...(exec && { descriptions: new Map([[exec.spec, describeExec(specsOf(declared), note !== undefined)]]) }),
  });
  cache.set(registry, [{ key, offer, set }, ...cached.slice(0, MAX_CACHED - 1)]);
  return set;
}

/** A waiting tool as the model gets it once it is found. It is no request, so it is not cached as one. */
export const toolSetOfWaiting = ({ spec }: Tool, offer: Offer, registry: Registry, options: WireOptions): ToolSet =>
  new ToolSet([spec], options, {
    names: registry.list().map(({ name }) => name),
    deferred: offer.deferred && new Set([spec]),
  });
