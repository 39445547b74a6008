// What the command and the console do to hosts. Each takes a `Place`, reads the files afresh, and gives only masked
// secrets. A failure of the kind `invalid-arguments` is the caller's mistake.
export { type CopyOptions, type CopyOutcome, copyServers } from "./copy-servers.ts";
export type { Outcome, WriteOptions } from "./outcome.ts";
export {
  addProvider,
  checkProvider,
  currentProvider,
  listProviders,
  type ProviderInput,
  presetsOf,
  removeProvider,
  type ShownProvider,
  useProvider,
} from "./providers.ts";
export { addServer, type ListedServer, listServers, removeServer, type ServerOptions, scopesOf } from "./servers.ts";
export { type HostStatus, statusOf } from "./status.ts";
