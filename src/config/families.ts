import type { WireId } from "../core/wire-id.ts";
import type { ExperimentalTool, Features } from "./features.ts";

export const SHELL_TYPES = ["default", "local", "streamable", "command", "disabled"] as const;
export type ShellType = (typeof SHELL_TYPES)[number];

export const PATCH_TOOL_TYPES = ["freeform", "function", "native"] as const;
export type ApplyPatchToolType = (typeof PATCH_TOOL_TYPES)[number];

/** What a group of models was trained on. Nothing outside this table looks at a model's name. */
export interface ModelFamily {
  readonly id: string;
  /** The wire that is used when none is named. */
  readonly wire: WireId;
  readonly shellType: ShellType;
  readonly applyPatchToolType: ApplyPatchToolType | undefined;
  readonly parallelToolCalls: boolean;
  /** Whether tool search can use the provider's own deferred loading, on the family's wire. */
  readonly deferredLoading: boolean;
  /** Defaults that differ from the global ones. */
  readonly features: Features;
  readonly experimentalTools: readonly ExperimentalTool[];
}

/** For a model that no row matches: one plain function tool for the shell, and one call at a time. */
export const UNKNOWN_FAMILY: ModelFamily = {
  id: "unknown",
  wire: "openai-responses",
  shellType: "default",
  applyPatchToolType: undefined,
  parallelToolCalls: false,
  deferredLoading: false,
  features: {},
  experimentalTools: [],
};

interface Row {
  readonly slug: RegExp;
  /** A slug of the family, for listings. */
  readonly example: string;
  readonly family: ModelFamily;
}

const row = (id: string, slug: RegExp, example: string, cells: Partial<ModelFamily> = {}): Row => ({
  slug,
  example,
  family: { ...UNKNOWN_FAMILY, ...cells, id },
});

const fileTools: Partial<ModelFamily> = { parallelToolCalls: true, features: { file_tools: true } };
const unifiedExec: Partial<ModelFamily> = {
  shellType: "streamable",
  applyPatchToolType: "freeform",
  deferredLoading: true,
  features: { tool_search: true },
};
const editsByString = (wire: WireId): Partial<ModelFamily> => ({
  ...fileTools,
  wire,
  shellType: "command",
  experimentalTools: ["edit_file", "write_file"],
});

/** The first row that matches wins. */
export const FAMILIES: readonly Row[] = [
  row("gpt-5.6", /^gpt-(5\.([6-9]|\d\d)|[6-9]|[12]\d)(?!\d)/, "gpt-5.6-sol", {
    ...unifiedExec,
    features: { tool_search: true, code_mode: true },
  }),
  row("gpt-5.5", /^gpt-5\.5/, "gpt-5.5", { ...unifiedExec, parallelToolCalls: true }),
  row("gpt-5-codex", /^gpt-5(\.\d)?-codex/, "gpt-5-codex", { applyPatchToolType: "freeform" }),
  row("gpt-5", /^gpt-5/, "gpt-5"),
  row("codex-mini", /^codex-mini-latest/, "codex-mini-latest", { shellType: "local" }),
  row("codex", /^codex-/, "codex-exp", { ...fileTools, applyPatchToolType: "freeform" }),
  row("test-gpt-5-codex", /^test-gpt-5-codex/, "test-gpt-5-codex", {
    ...fileTools,
    experimentalTools: ["test_sync_tool"],
  }),
  row("gpt-oss", /^gpt-oss/, "gpt-oss-120b", { applyPatchToolType: "function" }),
  row("o3", /^o3/, "o3"),
  row("o4-mini", /^o4-mini/, "o4-mini"),
  row("gpt-4.1", /^gpt-4\.1/, "gpt-4.1"),
  row("gpt-4o", /^gpt-4o/, "gpt-4o"),
  row("gpt-3.5", /^gpt-3\.?5/, "gpt-3.5-turbo"),
  row("claude-3", /^claude-(instant|v?[23])(?!\d)/, "claude-3-7-sonnet", editsByString("anthropic")),
  row("claude", /^claude/, "claude-sonnet-4-5", { ...editsByString("anthropic"), deferredLoading: true }),
  row("gemini", /^gemini/, "gemini-2.5-pro", editsByString("gemini")),
  row("qwen", /^(qwen|qwq)/, "qwen3-coder", editsByString("openai-chat")),
  row("deepseek", /^deepseek/, "deepseek-chat", editsByString("openai-chat")),
  row("kimi", /^(kimi|moonshot)/, "kimi-k2", editsByString("openai-chat")),
  row("glm", /^(chat)?glm/, "glm-4.6", editsByString("openai-chat")),
  row("llama", /^(meta-|code)?llama/, "llama-4-maverick", editsByString("openai-chat")),
  row("mistral", /^(open-)?(mis|mix|codes|devs|magis|minis|pix)tral/, "mistral-large", editsByString("openai-chat")),
];

/** Matches in any letter case, behind a path (`openai/…`) or vendor labels (`us.anthropic.…`, `ft:…`, `databricks-…`). */
export function familyOf(model: string): ModelFamily {
  let slug =
    model
      .trim()
      .toLowerCase()
      .split("/")
      .findLast((part) => part !== "") ?? "";
  for (;;) {
    const found = FAMILIES.find((each) => each.slug.test(slug));
    const rest = slug.replace(/^[a-z\d]*[-_.: ]/, "");
    if (found || rest === slug) return found?.family ?? UNKNOWN_FAMILY;
    slug = rest;
  }
}
