import { functionSpec, optionalText, text } from "./fields.ts";

const page = {
  server: optionalText("List this server only. Default: every server."),
  cursor: optionalText("The nextCursor of an earlier page. Needs server."),
};

export const listResourcesSpec = functionSpec(
  "list_mcp_resources",
  "List the files, schemas and other data that MCP servers offer.",
  page,
);

export const listResourceTemplatesSpec = functionSpec(
  "list_mcp_resource_templates",
  "List the URI templates of MCP resources that take parameters.",
  page,
);

export const readResourceSpec = functionSpec("read_mcp_resource", "Read one resource of an MCP server.", {
  server: text("The server's name, as the listing gave it."),
  uri: text("The resource's URI."),
});
