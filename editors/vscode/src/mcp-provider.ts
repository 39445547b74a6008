import { McpStdioServerDefinition, Uri } from "vscode";
import type { Settings } from "./settings.ts";

/** The bundled `toolrack serve`, for the tools that no manifest can list. With none of those there is no server. */
export function serversFor(settings: Settings, command: string, version: string): McpStdioServerDefinition[] {
  const { cwd, sandbox, approval, toolsDirs, mcpConfigs } = settings;
  const sources = [
    ...toolsDirs.map((dir) => `--tools-dir=${dir}`),
    ...mcpConfigs.map((file) => `--mcp-config=${file}`),
  ];
  if (sources.length === 0) return [];
  const args = [command, "serve", `--cwd=${cwd}`, `--sandbox=${sandbox}`, `--approval=${approval}`, ...sources];
  // The editor's own Node, so that the user needs none. On the desktop that is Electron.
  const server = new McpStdioServerDefinition(
    "toolrack",
    process.execPath,
    args,
    { ELECTRON_RUN_AS_NODE: "1" },
    version,
  );
  server.cwd = Uri.file(cwd);
  return [server];
}
