import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type Channel, errorAnswer } from "./channel.ts";
import { atMost } from "./deadline.ts";
import type { HttpEndpoint } from "./entry.ts";

type Send = Parameters<StreamableHTTPClientTransport["send"]>;

const GOODBYE_MS = 1000;

/** Streamable HTTP, on which a broken stream fails its request and closing ends the server's session. */
export class HttpChannel extends StreamableHTTPClientTransport implements Channel {
  #closing: Promise<void> | undefined;

  constructor({ url, headers }: HttpEndpoint) {
    super(url, { requestInit: { headers } });
  }

  override send(message: Send[0], options?: Send[1]): Promise<void> {
    if (!("method" in message && "id" in message) || options?.onRequestStreamEnd) return super.send(message, options);
    // This also runs after a good answer, when the client has forgotten the id and so ignores it.
    const onRequestStreamEnd = (): void =>
      this.onmessage?.(errorAnswer(message.id, "The connection broke before the answer came."));
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  override close(): Promise<void> {
    this.#closing ??= atMost(GOODBYE_MS, this.terminateSession()).then(() => super.close());
    return this.#closing;
  }
}
