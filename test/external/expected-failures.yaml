# What the MCP conformance suite asks for and toolrack does not serve. An entry is a scenario, or SCENARIO:CHECK.
# conformance.mjs fails on any other failure, warning or scenario that checks nothing, and on
# an entry here that no longer fails.

- reason: Resources are not served, and the capability is not declared.
  2025-11-25:
    - resources-list
    - resources-read-text
    - resources-read-binary
    - resources-templates-read
    - resources-subscribe
    - resources-unsubscribe
  2026-07-28:
    - resources-list
    - resources-read-text
    - resources-read-binary
    - resources-templates-read
    - sep-2164-resource-not-found
    - caching:sep-2549-resources-list-caching-hints
    - caching:sep-2549-resources-templates-list-caching-hints

- reason: Argument completion is not served, and the capability is not declared.
  2025-11-25: [completion-complete]
  2026-07-28: [completion-complete]

- reason: Logging, which MCP has deprecated, is not served, and the capability is not declared.
  2025-11-25: [logging-set-level, tools-call-with-logging]

- reason: A tool has no way to ask for sampling or roots, which MCP has deprecated.
  2025-11-25: [tools-call-sampling]
  2026-07-28:
    - input-required-result-basic-sampling
    - input-required-result-basic-list-roots
    - input-required-result-multiple-input-requests
    - input-required-result-capability-check

- reason: >-
    No tool requires a capability of the client, so there is none to answer with -32021. The suite's probe needs
    sampling. A client that cannot be asked for approval gets a refusal as the call's result.
  2026-07-28:
    - server-stateless:sep-2575-server-rejects-undeclared-capability
    - server-stateless:sep-2575-missing-capability-http-400

- reason: >-
    Elicitation is served for approval alone, so a tool cannot send a form of its own. These need a given form, or an
    answer under the key user_name.
  2025-11-25: [elicitation-sep1034-defaults, elicitation-sep1330-enums]
  2026-07-28: [input-required-result-basic-elicitation, input-required-result-ignore-extra-params]

- reason: >-
    HTTP keeps no sessions, so that any replica can take any request. In the older generation, a question to the client
    and a resumed stream both need one. That generation is asked over stdio, WebSocket and gRPC, which the suite cannot use.
  2025-11-25:
    - tools-call-elicitation
    - server-sse-multiple-streams:server-sse-multiple-streams-session
    - server-session-lifecycle
    - server-sse-polling

- reason: A prompt is a text template. It holds no image or resource, and asks no question.
  2025-11-25: [prompts-get-embedded-resource, prompts-get-with-image]
  2026-07-28: [prompts-get-embedded-resource, prompts-get-with-image, input-required-result-non-tool-request]

- reason: No argument is mirrored in a header. The keyword x-mcp-header is left out of every listed schema.
  2026-07-28: [http-custom-header-server-validation]

- reason: The tasks extension is not served or declared. A child task of new_task is another thing.
  2026-07-28:
    - tasks-lifecycle
    - tasks-capability-negotiation
    - tasks-wire-fields
    - tasks-request-state-removal
    - tasks-mrtr-input
    - tasks-request-headers
    - tasks-dispatch-and-envelope
    - tasks-status-notifications
    - tasks-required-task-error
    - tasks-mrtr-composition
