// VS Code's two faces run the same suite in test/vscode/extension.test.ts, which owns the extension host.
import { afterAll, describe } from "vitest";
import { commandFace } from "./command.ts";
import { type Face, makePlace, type Place } from "./face.ts";
import { inProcess } from "./in-process.ts";
import { grpc, http, mcpFace, stdio, webSocket } from "./mcp.ts";
import { type Server, startServer } from "./server.ts";
import { sseFace } from "./sse.ts";
import { faceSuite } from "./suite.ts";

const NEWER = "2026-07-28";

// The older generation has no way to ask or to cancel over stateless HTTP, so that pair is not a whole face.
const FACES: Record<string, (place: Place, server: () => Promise<Server>) => Face | Promise<Face>> = {
  "in-process": inProcess,
  "stdio, older MCP": (place) => mcpFace(stdio(place)),
  "stdio, newer MCP": (place) => mcpFace(stdio(place), NEWER),
  "HTTP, newer MCP": async (_, server) => mcpFace(http(await server()), NEWER),
  "WebSocket, older MCP": async (_, server) => mcpFace(webSocket(await server())),
  "WebSocket, newer MCP": async (_, server) => mcpFace(webSocket(await server()), NEWER),
  "gRPC, older MCP": async (_, server) => mcpFace(grpc(await server())),
  "gRPC, newer MCP": async (_, server) => mcpFace(grpc(await server()), NEWER),
  SSE: async (_, server) => sseFace(await server()),
  "the command": commandFace,
};

describe.each(Object.entries(FACES))("%s", (_name, faceOf) => {
  const endings = [];
  afterAll(async () => {
    for (const ending of endings) await ending();
  });
  faceSuite({
    lasting: faceOf !== commandFace,
    async open() {
      const place = makePlace();
      endings.push(place.remove);
      return { place, face: await faceOf(place, () => startServer(place, (ending) => endings.unshift(ending))) };
    },
  });
});
