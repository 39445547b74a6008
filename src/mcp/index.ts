export type { McpResources, McpServer } from "../handlers/mcp-server.ts";
export { type ConnectMcpOptions, connectMcp, type McpConnection, type McpFailure } from "./connect.ts";
