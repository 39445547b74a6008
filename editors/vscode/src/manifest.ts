import { APPROVAL_POLICIES, SANDBOX_MODES } from "../../../src/core/policy.ts";
import { VERSION } from "../../../src/core/version.ts";
import { builtInTools, languageModelName } from "./built-ins.ts";
import { IDS } from "./ids.ts";

const paths = (description: string): object => ({ type: "array", items: { type: "string" }, default: [], description });

/** Not read from the workspace, where a model could loosen its own limits. */
const USER_ONLY = "machine";

const SETTINGS = {
  "toolrack.toolsDirs": paths("Folders of your own tools, absolute or relative to the workspace."),
  "toolrack.mcpConfigs": paths("Config files of MCP servers, absolute or relative to the workspace."),
  "toolrack.sandbox": {
    type: "string",
    scope: USER_ONLY,
    enum: SANDBOX_MODES,
    default: "workspace-write",
    description: "Where tools may write.",
  },
  "toolrack.approval": {
    type: "string",
    scope: USER_ONLY,
    enum: APPROVAL_POLICIES,
    default: "on-request",
    description: "What needs your approval.",
  },
};

/** The extension's package.json. VS Code calls no Language Model Tool that is missing from it. */
export const manifest = (): object => ({
  name: "toolrack",
  publisher: "toolrack",
  version: VERSION,
  description: "Sandboxed shell, patch, file and mode tools for chat, beside your own.",
  license: "MIT",
  categories: ["AI", "Chat"],
  engines: { vscode: "^1.110.0" },
  type: "module",
  main: "./dist/extension.js",
  files: ["dist", "LICENSE.txt", "README.md"],
  extensionKind: ["workspace"],
  // VS Code derives them from the contributions.
  activationEvents: [],
  capabilities: {
    virtualWorkspaces: false,
    untrustedWorkspaces: {
      supported: "limited",
      description: "Only the built-in tools run, in the read-only sandbox.",
    },
  },
  contributes: {
    commands: [
      { command: IDS.open, category: "toolrack", title: "Open Panel" },
      { command: IDS.restart, category: "toolrack", title: "Restart Conversation" },
    ],
    configuration: { title: "toolrack", properties: SETTINGS },
    mcpServerDefinitionProviders: [{ id: IDS.provider, label: "toolrack" }],
    languageModelTools: builtInTools().map(({ name, description = name, inputSchema }) => ({
      name: languageModelName(name),
      toolReferenceName: languageModelName(name),
      displayName: `toolrack: ${name}`,
      modelDescription: description,
      userDescription: description.split(/(?<=\.)\s/, 1)[0],
      canBeReferencedInPrompt: true,
      icon: "$(tools)",
      tags: ["toolrack"],
      inputSchema,
    })),
  },
});
