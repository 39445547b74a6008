export { encodeCanonicalJson } from "./canonical-json.ts";
export type { Auth, Grant } from "./credentials.ts";
export type { ServeLimits } from "./limits.ts";
export type { ServeOptions } from "./options.ts";
export { type RunningServer, serve } from "./serve.ts";
export type { Caller } from "./service.ts";
export { decodeStrictJson } from "./strict-json.ts";
export { readTokenFile, type TokenFile } from "./token-file.ts";
