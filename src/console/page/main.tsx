import { render } from "preact";
import { App } from "./app.tsx";
import { hasKeyInAddress, signIn } from "./client.ts";

// Pasting the printed address into an open tab changes only the fragment, which loads nothing by itself.
addEventListener("hashchange", () => hasKeyInAddress() && location.reload());
void signIn().then(() => render(<App />, document.body));
