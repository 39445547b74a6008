import { hasOnly, modelEdits, OUR_PREFIX, staleIds, tableAt, textAt } from "../../adapter-parts.ts";
import type { Edit, ServiceAdapter } from "../../descriptor.ts";
import { user } from "./files.ts";
import { presets } from "./presets.ts";

const KEY = "experimental_bearer_token";

export const service: ServiceAdapter<"config"> = {
  files: { config: user },
  presets,
  read({ config }) {
    const provider = tableAt(config, "model_providers", textAt(config, "model_provider") ?? "");
    return {
      name: textAt(provider, "name"),
      baseUrl: textAt(provider, "base_url"),
      apiKey: textAt(provider, KEY),
      model: textAt(config, "model"),
    };
  },
  edits(change, { config }) {
    const { next } = change;
    const providers = tableAt(config, "model_providers");
    // A table that the user has added to keeps all but the key.
    const stale = staleIds(providers, change).map((id): Edit => {
      const isWhollyOurs = hasOnly(tableAt(providers, id), "name", "base_url", "wire_api", KEY);
      return { path: ["model_providers", id, ...(isWhollyOurs ? [] : [KEY])], value: undefined };
    });
    const id = next && OUR_PREFIX + next.name;
    const fields = next ? { name: next.name, base_url: next.baseUrl, wire_api: "responses", [KEY]: next.apiKey } : {};
    return {
      config: [
        ...modelEdits(["model"], change),
        { path: ["model_provider"], value: id },
        ...Object.entries(fields).map(([key, value]) => ({ path: ["model_providers", id ?? "", key], value })),
        ...stale,
      ],
    };
  },
};
