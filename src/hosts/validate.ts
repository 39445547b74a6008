import { ConfigError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { unknownName } from "../core/nearest.ts";
import { FORMATS, type HostDescriptor, SCOPES } from "./descriptor.ts";

type Fields = Record<string, unknown>;
type Need = (holds: unknown, what: string) => void;

const isWord = (value: unknown): boolean => typeof value === "string" && /^[a-z0-9][a-z0-9_-]*$/.test(value);
const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
const isListOf = (value: unknown, test: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(test);
const isFile = (value: unknown): boolean =>
  isObject(value) && isText(value.path) && FORMATS.some((format) => format === value.format);
const isFiles = (value: unknown): value is Fields =>
  isObject(value) && Object.keys(value).length > 0 && Object.values(value).every(isFile);
const isPreset = (value: unknown): boolean => isObject(value) && isText(value.id) && isText(value.baseUrl);

const FILE = `{ path, format }, where format is one of ${FORMATS.join(", ")}`;

const ADAPTER_CHECKS: Readonly<Record<string, (adapter: Fields, need: Need) => void>> = {
  mcp({ files, key, variables = [], names }, need) {
    const isScoped = isFiles(files) && Object.keys(files).every((name) => SCOPES.some((scope) => scope === name));
    need(isScoped, `adapters.mcp.files must have "user" or "project", each ${FILE}`);
    need(isText(key), "adapters.mcp.key must name the table of servers");
    const hasName = (syntax: unknown): boolean => typeof syntax === "string" && syntax.includes("NAME");
    need(isListOf(variables, hasName), "adapters.mcp.variables must be a list of forms that hold NAME");
    const isRule = isObject(names) && names.pattern instanceof RegExp && isText(names.rule);
    need(names === undefined || isRule, "adapters.mcp.names must be { pattern, rule }");
  },
  service({ files, read, edits, presets = [] }, need) {
    need(isFiles(files), `adapters.service.files must name each of its files, as ${FILE}`);
    need(typeof read === "function" && typeof edits === "function", "adapters.service needs read() and edits()");
    need(isListOf(presets, isPreset), "adapters.service.presets must be a list of { id, baseUrl }");
  },
};

/** @throws ConfigError that names the host and the first field at fault. */
export function validateDescriptor(value: unknown): asserts value is HostDescriptor {
  if (!isObject(value)) throw new ConfigError("A host's descriptor must be an object.");
  const label = isText(value.id) ? `The host ${JSON.stringify(value.id)}` : "A host";
  const need: Need = (holds, what) => {
    if (!holds) throw new ConfigError(`${label} is not valid: ${what}.`);
  };
  for (const key of ["id", "short"]) need(isWord(value[key]), `${key} must be lower-case letters, digits, - and _`);
  need(isText(value.displayName), "displayName must be some text");
  need(isListOf(value.programs ?? [], isText), "programs must be a list of names");
  need(isListOf(value.configPaths, isFile), `configPaths must be a list of ${FILE}`);
  need(isListOf(value.capabilities, isText), "capabilities must be a list of names");
  need(isObject(value.adapters), "adapters must be an object");
  const known = Object.keys(ADAPTER_CHECKS);
  for (const capability of value.capabilities as string[]) {
    if (!known.includes(capability)) throw new ConfigError(`${label}: ${unknownName("capability", capability, known)}`);
    const adapter = (value.adapters as Fields)[capability];
    need(isObject(adapter), `the capability "${capability}" needs an adapter in adapters.${capability}`);
    ADAPTER_CHECKS[capability]?.(adapter as Fields, need);
  }
}
