/** Every feature, with its default. A family may change a default, and the caller's value wins over that. */
export const DEFAULT_FEATURES = {
  shell_tool: true,
  plan_tool: true,
  view_image_tool: true,
  unified_exec: false,
  streamable_shell: false,
  shell_command: false,
  apply_patch_freeform: false,
  web_search_request: false,
  file_tools: false,
  tool_search: false,
  code_mode: false,
  modes: false,
} as const;

export type Feature = keyof typeof DEFAULT_FEATURES;
export type Features = { readonly [F in Feature]?: boolean | undefined };

export const FEATURES = Object.keys(DEFAULT_FEATURES) as readonly Feature[];

/** What the `file_tools` feature turns on. */
export const FILE_TOOLS = ["grep_files", "read_file", "list_dir"] as const;

/** Built-ins that are asked for by name, in the order in which they are offered. */
export const EXPERIMENTAL_TOOLS = [...FILE_TOOLS, "edit_file", "write_file", "test_sync_tool"] as const;
export type ExperimentalTool = (typeof EXPERIMENTAL_TOOLS)[number];
