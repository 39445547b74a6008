export { type ConnectMcpOptions, connectMcp, type McpConnection, type McpFailure } from "./connect.ts";
