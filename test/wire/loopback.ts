import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { onTestFinished } from "vitest";

/** A server that gives each request `reply`, which is `{ type, body }`, and keeps the requests' JSON. */
export async function loopback(reply, { http2 = false } = {}) {
  const requests = [];
  const server = (http2 ? createHttp2Server : createServer)(async (request, response) => {
    requests.push(JSON.parse(await text(request)));
    response.writeHead(200, { "content-type": reply.type }).end(reply.body);
  });
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

export const serverEvents = (events) => ({
  type: "text/event-stream",
  body: events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    .join(""),
});

/** AWS's binary event stream, from `[type, payload]` pairs. */
export function awsEvents(events) {
  const word = (value) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
  const sealed = (...parts) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const header = (name, value) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const frames = events.map(([type, payload]) => {
    const headers = Buffer.concat([
      header(":message-type", "event"),
      header(":event-type", type),
      header(":content-type", "application/json"),
    ]);
    const body = Buffer.from(JSON.stringify(payload));
    return sealed(sealed(word(16 + headers.length + body.length), word(headers.length)), headers, body);
  });
  return { type: "application/vnd.amazon.eventstream", body: Buffer.concat(frames) };
}
