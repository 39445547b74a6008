import type { WebSearchSpec } from "../tool-spec.ts";

export const webSearchSpec: WebSearchSpec = { kind: "web-search", name: "web_search", description: "Search the web." };
