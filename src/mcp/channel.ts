import { INTERNAL_ERROR, type JSONRPCMessage, type RequestId, type Transport } from "@modelcontextprotocol/client";

/** A transport that can say what went wrong with it. `close` never rejects, and may be called again. */
export interface Channel extends Transport {
  /** Why the other side is gone for good, as a sentence. */
  readonly ending?: string | undefined;
  /** The end of what the server wrote beside the protocol. */
  readonly log?: string;
}

/** Fails one request whose answer can no longer come, which the SDK would leave waiting for its timeout. */
export const errorAnswer = (id: RequestId, message: string): JSONRPCMessage => ({
  jsonrpc: "2.0",
  id,
  error: { code: INTERNAL_ERROR, message },
});
