import { hasOnly, OUR_PREFIX, staleIds, tableAt, textAt } from "../../adapter-parts.ts";
import type { Edit, ServiceAdapter } from "../../descriptor.ts";
import { user } from "./files.ts";
import { presets } from "./presets.ts";

export const service: ServiceAdapter<"config"> = {
  files: { config: user },
  presets,
  needsModel: true,
  read({ config }) {
    const [id = "", ...model] = textAt(config, "model")?.split("/") ?? [];
    const options = tableAt(config, "provider", id, "options");
    return {
      name: textAt(config, "provider", id, "name"),
      baseUrl: textAt(options, "baseURL"),
      apiKey: textAt(options, "apiKey"),
      model: model.join("/") || undefined,
    };
  },
  edits(change, { config }) {
    const { next } = change;
    const providers = tableAt(config, "provider");
    // An entry that the user has added to keeps all but the key.
    const stale = staleIds(providers, change).map((id): Edit => {
      const models = Object.values(tableAt(providers, id, "models"));
      const isWhollyOurs =
        hasOnly(tableAt(providers, id), "npm", "name", "options", "models") &&
        hasOnly(tableAt(providers, id, "options"), "baseURL", "apiKey") &&
        models.length <= 1 &&
        hasOnly(tableAt(models[0]), "name");
      return { path: ["provider", id, ...(isWhollyOurs ? [] : ["options", "apiKey"])], value: undefined };
    });
    if (next?.model === undefined) return { config: [{ path: ["model"], value: undefined }, ...stale] };
    const id = OUR_PREFIX + next.name;
    const set = (path: readonly string[], value: string): Edit => ({ path: ["provider", id, ...path], value });
    return {
      config: [
        { path: ["model"], value: `${id}/${next.model}` },
        set(["npm"], textAt(providers, id, "npm") ?? "@ai-sdk/openai-compatible"),
        set(["name"], next.name),
        set(["options", "baseURL"], next.baseUrl),
        set(["options", "apiKey"], next.apiKey),
        set(["models", next.model, "name"], next.model),
        ...stale,
      ],
    };
  },
  notes: (_live, { env }) =>
    ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG_CONTENT"]
      .filter((name) => env[name])
      .map((name) => `${name} is set. A model that is named there wins over this one.`),
};
