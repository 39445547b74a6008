import { join } from "node:path";
import type { JsonObject } from "../../../core/json.ts";
import { tableAt, textAt } from "../../adapter-parts.ts";
import type { ConfigPath } from "../../descriptor.ts";

function faults(data: JsonObject): readonly string[] {
  const found = "profile" in data ? ['It has a root "profile" key.'] : [];
  for (const [id, provider] of Object.entries(tableAt(data, "model_providers"))) {
    if (id === "openai") found.push('The provider id "openai" is reserved.');
    if (textAt(provider, "wire_api") === "chat") found.push(`The provider "${id}" has wire_api = "chat".`);
    if (textAt(provider, "base_url") && !textAt(provider, "name")) found.push(`The provider "${id}" has no name.`);
  }
  for (const [name, server] of Object.entries(tableAt(data, "mcp_servers"))) {
    if (textAt(server, "command") && textAt(server, "url")) found.push(`The server "${name}" has a command and a url.`);
  }
  return found;
}

export const user: ConfigPath = {
  path: "~/.codex/config.toml",
  format: "toml",
  locate: ({ env }) => [join(env.CODEX_HOME || "~/.codex", "config.toml")],
  faults,
};

export const project: ConfigPath = { path: ".codex/config.toml", format: "toml", faults };
