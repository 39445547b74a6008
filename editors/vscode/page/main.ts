import { match } from "ts-pattern";
import type { ToPage } from "../src/messages.ts";
import { type CallCard, callCard } from "./call-card.ts";
import { element, type Send } from "./dom.ts";
import { runForm } from "./run-form.ts";

declare function acquireVsCodeApi(): { readonly postMessage: Send };

const host = acquireVsCodeApi();
const send: Send = (message) => host.postMessage(message);
const form = runForm(send);
const cards = new Map<string, CallCard>();
const calls = element("div", { className: "calls" });
document.body.append(
  element("main", {}, form.root, element("section", { ariaLabel: "Calls" }, element("h2", {}, "Calls"), calls)),
);

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) =>
  match(data)
    .with({ type: "catalog" }, (catalog) => form.show(catalog))
    .with({ type: "call" }, ({ id, view }) => {
      const card = callCard(id, view, send);
      cards.set(id, card);
      // New calls go below an open question, so that no other button can slide under the user's pointer.
      const asking = [...calls.children].findLast((other) => other.querySelector(".question"));
      if (asking) asking.after(card.root);
      else calls.prepend(card.root);
    })
    .with({ type: "change" }, ({ id, change }) => cards.get(id)?.change(change))
    .with({ type: "forget" }, ({ id }) => {
      cards.get(id)?.root.remove();
      cards.delete(id);
    })
    .exhaustive(),
);

send({ type: "ready" });
