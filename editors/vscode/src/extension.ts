import { commands, EventEmitter, type ExtensionContext, lm, Uri, workspace } from "vscode";
import { ok, type Result } from "../../../src/core/result.ts";
import { VERSION } from "../../../src/core/version.ts";
import { Bridge } from "./bridge.ts";
import { IDS } from "./ids.ts";
import { registerLanguageModelTools } from "./language-model-tools.ts";
import { serversFor } from "./mcp-provider.ts";
import { Panel } from "./panel.ts";
import { Session } from "./session.ts";
import { readSettings } from "./settings.ts";

let session: Session | undefined;

export function activate(context: ExtensionContext): void {
  const serversChanged = new EventEmitter<void>();
  // Part of the server's version. A new one tells VS Code that the tools which it has cached may be out of date.
  let startedAt = Date.now();

  const current = (): Result<Session> => {
    if (session) return ok(session);
    const settings = readSettings();
    if (!settings.ok) return settings;
    session = new Session(settings.value, () => bridge.catalogChanged());
    return ok(session);
  };

  const bridge: Bridge = new Bridge({
    async call(call, options) {
      const opened = current();
      return opened.ok ? opened.value.call(call, options) : opened;
    },
    catalog() {
      const opened = current();
      if (!opened.ok) return { tools: [], notices: [opened.error.message] };
      opened.value.loadConfigured();
      return opened.value.catalog();
    },
    post: (message) => panel.post(message),
    // The focus stays where it is, so that what the user is typing cannot answer a question.
    reveal: () => panel.show({ preserveFocus: true }),
  });

  const panel = new Panel(Uri.joinPath(context.extensionUri, "dist", "page"), {
    receive: (message) => bridge.receive(message),
    closed: () => bridge.pageClosed(),
  });

  const restart = async (): Promise<void> => {
    const closed = deactivate();
    startedAt = Date.now();
    bridge.catalogChanged();
    serversChanged.fire();
    await closed;
  };

  context.subscriptions.push(
    panel,
    serversChanged,
    ...registerLanguageModelTools(bridge),
    lm.registerMcpServerDefinitionProvider(IDS.provider, {
      onDidChangeMcpServerDefinitions: serversChanged.event,
      provideMcpServerDefinitions() {
        const settings = readSettings();
        const version = `${VERSION}+${startedAt}`;
        return settings.ok ? serversFor(settings.value, context.asAbsolutePath("dist/toolrack.js"), version) : [];
      },
    }),
    commands.registerCommand(IDS.open, () => panel.show({ preserveFocus: false })),
    commands.registerCommand(IDS.restart, restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(IDS.settings) && restart()),
    workspace.onDidGrantWorkspaceTrust(restart),
  );
}

/** Ends the conversation's commands, temporary files and MCP servers. */
export async function deactivate(): Promise<void> {
  const ending = session;
  session = undefined;
  await ending?.close();
}
