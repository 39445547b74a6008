import { randomBytes } from "node:crypto";
import { Uri, ViewColumn, type Webview, type WebviewPanel, window } from "vscode";
import { IDS } from "./ids.ts";
import type { FromPage, ToPage } from "./messages.ts";

export interface PanelListener {
  receive(message: FromPage): void;
  closed(): void;
}

/** The window's one webview, made on first need. */
export class Panel {
  readonly #assets: Uri;
  readonly #listener: PanelListener;
  #panel: WebviewPanel | undefined;

  constructor(assets: Uri, listener: PanelListener) {
    this.#assets = assets;
    this.#listener = listener;
  }

  show({ preserveFocus }: { readonly preserveFocus: boolean }): void {
    if (this.#panel) {
      this.#panel.reveal(undefined, preserveFocus);
      return;
    }
    const panel = window.createWebviewPanel(
      IDS.panel,
      "toolrack",
      { viewColumn: preserveFocus ? ViewColumn.Beside : ViewColumn.Active, preserveFocus },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.#assets] },
    );
    this.#panel = panel;
    panel.webview.onDidReceiveMessage((message) => this.#listener.receive(message));
    panel.onDidDispose(() => {
      this.#panel = undefined;
      this.#listener.closed();
    });
    panel.webview.html = htmlFor(panel.webview, this.#assets);
  }

  post(message: ToPage): void {
    void this.#panel?.webview.postMessage(message);
  }

  dispose(): void {
    this.#panel?.dispose();
  }
}

function htmlFor(webview: Webview, assets: Uri): string {
  const nonce = randomBytes(18).toString("base64");
  const asset = (name: string): Uri => webview.asWebviewUri(Uri.joinPath(assets, name));
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toolrack</title>
<link rel="stylesheet" nonce="${nonce}" href="${asset("style.css")}">
</head>
<body><script nonce="${nonce}" src="${asset("main.js")}"></script></body>
</html>`;
}
