// A harness in a process of its own. Prints each call's result as a line of JSON, and never closes its router.
import { buildSpecs, createRouter, toolsConfig } from "../../src/index.ts";

const { uid, options, calls } = JSON.parse(process.argv[2]);
if (uid !== undefined) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
const config = toolsConfig({ model: "gpt-5-codex", features: { unified_exec: true } });
const router = createRouter(buildSpecs(config).build(), options);
void (async () => {
  for (const call of calls) console.log(JSON.stringify(await router.dispatch(call)));
})();
