import type { JsonObject, JsonValue } from "../../../core/json.ts";
import { modelEdits, OUR_PREFIX, tableAt, textAt } from "../../adapter-parts.ts";
import type { ServiceAdapter } from "../../descriptor.ts";
import { models, settings } from "./files.ts";
import { presets } from "./presets.ts";

const ROUTE = "/chat/completions";

const listAt = (data: JsonObject, key: string): JsonValue[] => (Array.isArray(data[key]) ? data[key] : []);
const idOf = (entry: JsonValue): string | undefined => textAt(entry, "id");
const isOurs = (entry: JsonValue): boolean => textAt(entry, "vendor")?.startsWith(OUR_PREFIX) === true;

export const service: ServiceAdapter<"models" | "settings"> = {
  files: { models, settings },
  presets,
  needsModel: true,
  read(live) {
    const model = textAt(live.settings, "model");
    const entry = listAt(live.models, "models").find((each) => model !== undefined && idOf(each) === model);
    const url = textAt(entry, "url");
    return {
      name: textAt(entry, "vendor")?.slice(OUR_PREFIX.length),
      baseUrl: url?.endsWith(ROUTE) ? url.slice(0, -ROUTE.length) : url,
      apiKey: textAt(entry, "apiKey"),
      model,
    };
  },
  edits(change, live) {
    const { next } = change;
    const listed = listAt(live.models, "models");
    const others = listed.filter((entry) => !isOurs(entry));
    if (next && others.some((entry) => idOf(entry) === next.model)) {
      throw new Error(
        `models.json has an entry of your own for "${next.model}". Remove it there, or name another model.`,
      );
    }
    const id = next?.model ?? "";
    const vendor = OUR_PREFIX + next?.name;
    const earlier = listed.find((entry) => idOf(entry) === id && textAt(entry, "vendor") === vendor);
    const entry = next && {
      ...(earlier ? tableAt(earlier) : { id, name: id, vendor, supportsToolCall: true }),
      url: next.baseUrl + ROUTE,
      apiKey: next.apiKey,
    };
    const kept = listed.flatMap((each) => (each === earlier ? (entry ?? []) : isOurs(each) ? [] : [each]));
    // An absent or empty `availableModels` shows every model, so we never start one.
    const gone = listed.filter((each) => isOurs(each) && idOf(each) !== id).map(idOf);
    const shown = listAt(live.models, "availableModels");
    const nowShown = [
      ...shown.filter((each) => !gone.includes(String(each))),
      ...(!next || shown.includes(id) ? [] : [id]),
    ];
    return {
      models: [
        { path: ["models"], value: entry && !earlier ? [...kept, entry] : kept },
        ...(shown.length > 0 ? [{ path: ["availableModels"], value: nowShown }] : []),
      ],
      settings: modelEdits(["model"], change),
    };
  },
};
