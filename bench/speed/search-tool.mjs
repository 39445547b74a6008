/** A tool with five arguments that does nothing, and a call of it. */
export const search = {
  name: "search",
  description: "Search the issues.",
  input: {
    type: "object",
    properties: {
      query: { type: "string", minLength: 1 },
      limit: { type: "integer", minimum: 1, maximum: 100 },
      state: { type: "string", enum: ["open", "closed"] },
      labels: { type: "array", items: { type: "string" } },
      exact: { type: "boolean" },
    },
    required: ["query", "limit", "state", "labels", "exact"],
    additionalProperties: false,
  },
  capabilities: ["read"],
  run: async () => "done",
};

export const searchArguments = {
  query: "slow start",
  limit: 20,
  state: "open",
  labels: ["bug", "speed"],
  exact: false,
};
