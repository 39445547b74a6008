// Serves the search tool on stdio, and tells its parent how much processor time it has used.
// Usage: node stdio-server.mjs toolrack|sdk
import { cpuMs } from "./race.mjs";
import { search } from "./search-tool.mjs";

process.on("message", () => process.send(cpuMs()));

if (process.argv[2] === "toolrack") {
  const { defineTool, RegistryBuilder } = await import("toolrack");
  const { serve } = await import("toolrack/serve");
  await serve(RegistryBuilder.empty().add(defineTool(search)).build());
} else {
  const { fromJsonSchema, McpServer } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => {
    const server = new McpServer({ name: "bare", version: "1" });
    server.registerTool(search.name, { inputSchema: fromJsonSchema(search.input) }, async (args) => ({
      content: [{ type: "text", text: await search.run(args) }],
    }));
    return server;
  });
}
