export { ToolNotFoundError } from "../core/errors.ts";
export type { ConfigPath, HostDescriptor, McpAdapter, Place, Preset, Provider, ServiceAdapter } from "./descriptor.ts";
export { type LoadedHosts, loadHosts } from "./load-hosts.ts";
export { HostRegistry } from "./registry.ts";
