// The router's `capabilities`: a ceiling that no mode, task or approval lifts.
import type { Intent } from "../handlers/host.ts";
import { ALWAYS_ALLOWED } from "../modes/mode.ts";
import type { Tool } from "../tool.ts";

/** Absent means no limit, and so does `*`. */
export type AllowList = readonly string[] | undefined;

const isOpen = (list: AllowList): boolean => list === undefined || list.includes("*");

export const allows = (list: AllowList, capability: string): boolean =>
  isOpen(list) || ALWAYS_ALLOWED.has(capability) || list?.includes(capability) === true;

/** What both lists allow. */
export function narrowed(one: AllowList, other: AllowList): AllowList {
  return isOpen(one) ? (other ?? one) : one?.filter((capability) => allows(other, capability));
}

/** Why the list does not allow this use of the tool, if it does not. */
export function beyondAllowList(list: AllowList, { capabilities }: Tool, intent: Intent): string | undefined {
  if (isOpen(list)) return undefined;
  if (capabilities.length === 0) return "only tools that declare their capabilities are allowed";
  const missing = [...capabilities, ...(intent.capabilities ?? [])].find((each) => !allows(list, each));
  if (missing !== undefined) return `it needs the capability "${missing}"`;
  if (allows(list, "edit")) return undefined;
  if (intent.paths?.length) return 'it changes files, which needs the capability "edit"';
  if (intent.unconfined) return 'it would run outside the sandbox, which needs the capability "edit"';
  const mayWrite = capabilities.includes("mcp") && !capabilities.includes("read");
  return mayWrite ? 'it is not marked read-only, so it needs the capability "edit"' : undefined;
}
