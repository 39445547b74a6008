// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the host writes its variables so.
import type { ConfigPath, HostDescriptor } from "../../descriptor.ts";

const user: ConfigPath = { path: "~/.cursor/mcp.json", format: "jsonc" };
const project: ConfigPath = { path: ".cursor/mcp.json", format: "jsonc" };

// Cursor keeps its providers in no file that can be edited.
const descriptor: HostDescriptor = {
  id: "cursor",
  short: "cu",
  displayName: "Cursor",
  programs: ["cursor", "cursor-agent"],
  configPaths: [user, project],
  capabilities: ["mcp"],
  adapters: {
    mcp: {
      files: { user, project },
      key: "mcpServers",
      types: { stdio: null, http: null, sse: null },
      variables: ["${env:NAME}"],
    },
  },
};

export default descriptor;
