import { resolve } from "node:path";

const server = (name: string, ...args: string[]) => ({
  command: process.execPath,
  args: [resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

export const everything = server("everything");
export const filesystem = server("filesystem", ".");
export const dead = { command: process.execPath, args: ["-e", "console.error('no licence key'); process.exit(3)"] };

/** The file for `--mcp-config mcp.json`. */
export const mcpFile = (mcpServers: object) => ({ "mcp.json": JSON.stringify({ mcpServers }) });
