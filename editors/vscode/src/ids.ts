/** Names that both the manifest and the code use. */
export const IDS = {
  settings: "toolrack",
  provider: "toolrack.server",
  panel: "toolrack.panel",
  open: "toolrack.open",
  restart: "toolrack.restart",
} as const;
