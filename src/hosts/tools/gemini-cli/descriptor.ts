import type { HostDescriptor } from "../../descriptor.ts";
import { dotenv, project, user } from "./files.ts";
import { mcp } from "./mcp-adapter.ts";
import { service } from "./service-adapter.ts";

const descriptor: HostDescriptor = {
  id: "gemini-cli",
  short: "gm",
  displayName: "Gemini CLI",
  programs: ["gemini"],
  configPaths: [user, dotenv, project],
  capabilities: ["service", "mcp"],
  adapters: { service, mcp },
};

export default descriptor;
