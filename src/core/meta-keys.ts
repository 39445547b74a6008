/** Our keys in MCP's `_meta`, which the server writes and the SDKs read. */
export const META = {
  /** On a request: the child task to run in. */
  task: "toolrack/task",
  /** On a failed result: the error's kind. */
  errorKind: "toolrack/errorKind",
  /** On a result: structured content that is not an object, which the older generation has no place for. */
  structuredContent: "toolrack/structuredContent",
  /** On an elicitation: the approval request, as data. */
  approval: "toolrack/approval",
} as const;
