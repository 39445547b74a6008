// The official MCP client, over each transport that carries JSON-RPC.
import { once } from "node:events";
import { credentials, loadPackageDefinition, Metadata } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { WebSocket } from "ws";
import { BIN } from "../cli/run-cli.ts";
import type { Face, Place } from "./face.ts";
import { flagsFor } from "./in-process.ts";
import { AUTHORIZATION, type Server } from "./server.ts";

export async function mcpFace(transport, revision?: string): Promise<Face> {
  const client = new Client(
    { name: "faces", version: "1" },
    { capabilities: { elicitation: {} }, ...(revision && { versionNegotiation: { mode: { pin: revision } } }) },
  );
  let answer: object;
  client.setRequestHandler("elicitation/create", () => answer);
  await client.connect(transport);
  return {
    async call(name, args, { decision, signal, task }) {
      answer = decision === "once" ? { action: "accept", content: {} } : { action: "decline" };
      const params = { name, arguments: args, ...(task && { _meta: { "toolrack/task": task } }) };
      const { isError, content, structuredContent, _meta } = await client.callTool(params, { signal });
      if (!isError) return { ok: true, value: { content, structuredContent } };
      return { ok: false, error: { kind: _meta["toolrack/errorKind"], message: content[0].text } };
    },
    close: () => client.close(),
  };
}

export const stdio = (place: Place) =>
  new StdioClientTransport({ command: process.execPath, args: [BIN, "serve", ...flagsFor(place)], env: place.env });

export const http = ({ url }: Server) =>
  new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers: AUTHORIZATION } });

export function webSocket({ url }: Server) {
  let socket: WebSocket;
  return {
    async start() {
      socket = new WebSocket(`${url.replace("http", "ws")}/ws`, { headers: AUTHORIZATION });
      await once(socket, "open");
      socket.on("message", (data) => this.onmessage(JSON.parse(data))).on("close", () => this.onclose?.());
    },
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.terminate(),
  };
}

export function grpc({ grpcAddress }: Server) {
  const { Toolrack } = loadPackageDefinition(loadSync("proto/toolrack.proto")).toolrack.v1;
  const channel = new Toolrack(grpcAddress, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const metadata = new Metadata();
  metadata.set("authorization", AUTHORIZATION.authorization);
  const stream = channel.Session(metadata);
  return {
    async start() {
      stream.on("data", ({ json }) => this.onmessage(JSON.parse(json))).on("error", () => this.onclose?.());
    },
    send: async (message) => void stream.write({ json: JSON.stringify(message) }),
    async close() {
      stream.cancel();
      channel.close();
    },
  };
}
