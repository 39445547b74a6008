// Kills a process that is applying patches, at random moments, and checks that no file is torn or lost. Build first.
// Usage: node bench/patch-kills.mjs [KILLS]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { applyPatch } from "toolrack/patch";

const EDITED = ["e0", "e1", "e2", "e3"];
const SWAPPED = ["left", "right"];
const content = (name, state) => `${state}\n${`${name} keeps this line\n`.repeat(10_000)}`;

/** Edits four files, moves and edits a fifth, and swaps two more. */
function patchFor(from, to) {
  const hunk = `@@\n-${from}\n+${to}\n`;
  const move = (source, target) => `*** Update File: ${source}\n*** Move to: ${target}\n`;
  const edits = EDITED.map((name) => `*** Update File: ${name}\n${hunk}`).join("");
  const swap = move("left", "spare") + move("right", "left") + move("spare", "right");
  return `*** Begin Patch\n${edits}${move(`${from}/moved`, `${to}/moved`)}${hunk}${swap}*** End Patch`;
}

async function mustApply(patch, cwd) {
  const result = await applyPatch(patch, { cwd });
  assert.ok(result.ok, result.error?.message);
}

async function patchForever(cwd) {
  for (let round = 0; ; round++) {
    await mustApply(patchFor("old", "new"), cwd);
    await mustApply(patchFor("new", "old"), cwd);
    if (round === 0) writeSync(1, "ready\n");
  }
}

const filesIn = (cwd) => readdirSync(cwd, { recursive: true }).filter((name) => statSync(join(cwd, name)).isFile());

/** Gives true if the kill fell inside a commit. */
async function killOnce(cwd) {
  for (const name of [...EDITED, ...SWAPPED]) writeFileSync(join(cwd, name), content(name, "old"));
  const added = content("moved", "old").replace(/^(?=.)/gm, "+");
  await mustApply(`*** Begin Patch\n*** Add File: old/moved\n${added}*** End Patch`, cwd);

  const child = spawn(process.execPath, [fileURLToPath(import.meta.url), "--child", cwd], { stdio: [0, "pipe", 2] });
  const exited = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), exited]);
  await sleep(Math.random() * 60);
  child.kill("SIGKILL");
  assert.equal((await exited)[1], "SIGKILL", "The child ended by itself.");

  // The next commit in a folder sweeps its staging files, and the content must outlast that too.
  const staging = filesIn(cwd).filter((name) => name.endsWith(".tmp"));
  for (const folder of new Set(staging.map(dirname))) {
    await mustApply(`*** Begin Patch\n*** Add File: ${folder}/sweep\n*** End Patch`, cwd);
    rmSync(join(cwd, folder, "sweep"));
  }
  const held = new Map(filesIn(cwd).map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
  const isWhole = (text, name) => text === content(name, "old") || text === content(name, "new");
  const all = [...EDITED, ...SWAPPED, "moved"];
  for (const [path, text] of held) {
    assert.ok(!path.endsWith(".tmp"), `${path} was not swept.`);
    assert.ok(
      all.some((name) => isWhole(text, name)),
      `${path} is torn.`,
    );
  }
  for (const name of EDITED) assert.ok(isWhole(held.get(name), name), `${name} is missing.`);
  for (const name of all)
    assert.ok(
      [...held.values()].some((text) => isWhole(text, name)),
      `${name} is lost.`,
    );
  return staging.length > 0;
}

if (process.argv[2] === "--child") await patchForever(process.argv[3]);

const kills = Number(process.argv[2] ?? 200);
let inCommit = 0;
for (let kill = 0; kill < kills; kill++) {
  const cwd = mkdtempSync(join(tmpdir(), "toolrack-kill-"));
  try {
    if (await killOnce(cwd)) inCommit++;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
console.log(`${kills} kills, ${inCommit} inside a commit: no file torn or lost.`);
