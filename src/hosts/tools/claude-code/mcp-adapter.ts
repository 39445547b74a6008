// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the host writes its variables so.
import type { McpAdapter } from "../../descriptor.ts";
import { project, user } from "./files.ts";

export const mcp: McpAdapter = {
  files: { user, project },
  key: "mcpServers",
  types: { stdio: "stdio", http: "http", sse: "sse", ws: "ws" },
  variables: ["${NAME}", "${NAME:-DEFAULT}"],
  names: { pattern: /^[\w-]+$/, rule: "letters, digits, - and _" },
  notes: { project: "Claude Code asks for approval before it starts a project's server." },
};
