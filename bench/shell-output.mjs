// How much a command that prints 1 GB raises the harness's peak memory. Fails at 50 MB. Build first.
// Usage: node bench/shell-output.mjs [BYTES]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSpecs, createRouter, toolsConfig } from "../dist/index.js";

const LIMIT_MB = 50;
const [bytes = "1000000000", only] = process.argv.slice(2);
const CASES = {
  lines: { cmd: `yes 'a line of ordinary build output' | head -c ${bytes}` },
  "one line": { cmd: `head -c ${bytes} /dev/zero` },
  "wide characters": { cmd: `yes '語😀語😀語😀' | head -c ${bytes}` },
  terminal: { cmd: `head -c ${bytes} /dev/zero`, tty: true },
};

async function measure(name) {
  let characters = 0;
  const onEvent = (event) => {
    if (event.type === "output") characters += event.text.length;
  };
  const router = createRouter(buildSpecs(toolsConfig({ model: "gpt-5.5" })).build(), { onEvent });
  const run = (args) =>
    router.dispatch({ name: "exec_command", arguments: { login: false, yield_time_ms: 300_000, ...args } });
  await run({ ...CASES[name], cmd: "true" });
  const before = process.memoryUsage.rss();
  const began = performance.now();
  const result = await run(CASES[name]);
  const seconds = (performance.now() - began) / 1000;
  const riseMb = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
  await router.close();
  const counted = result.ok && result.value.content[0].text.includes(` of ${bytes} bytes`);
  console.log(
    `${name}: +${riseMb.toFixed(1)} MB, ${seconds.toFixed(1)} s, ${characters} characters streamed, count ${counted ? "true" : "WRONG"}`,
  );
  process.exitCode = counted && riseMb < LIMIT_MB ? 0 : 1;
}

// A peak never falls, so each case gets a process of its own.
if (only) await measure(only);
else {
  for (const name of Object.keys(CASES)) {
    const { status } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), bytes, name], { stdio: "inherit" });
    if (status !== 0) process.exitCode = 1;
  }
}
