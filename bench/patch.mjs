// Times applyPatch against the floor: read, split, join and write the same file. Build first.
// Usage: node bench/patch.mjs [RUNS]
import { closeSync, fsyncSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyPatch } from "toolrack/patch";

const runs = Number(process.argv[2] ?? 21);
const cwd = mkdtempSync(join(tmpdir(), "toolrack-bench-"));
const path = join(cwd, "big.js");

const code = (line) => `    const value${line} = compute(${line}, "some text");`;
const alike = () => '    const value = compute(input, "just the same");';
const same = (text) => text;

const CASES = [
  { name: "exact", lineAt: code, spell: same },
  { name: "wrong indentation", lineAt: code, spell: (text) => text.slice(2) },
  { name: "curly quotes", lineAt: code, spell: (text) => text.replaceAll('"', "\u201d") },
  { name: "identical lines, wrong indentation", lineAt: alike, spell: (text) => text.slice(2) },
];

function patchFor({ lineAt, spell }, lines, hunks) {
  const body = Array.from({ length: hunks }, (_, hunk) => {
    const at = Math.floor((hunk + 0.5) * (lines / hunks));
    const old = (sign, ...offsets) => offsets.map((offset) => `${sign}${spell(lineAt(at + offset))}\n`).join("");
    return `@@\n${old(" ", -3, -2, -1)}${old("-", 0)}+    changed(${hunk});\n${old(" ", 1, 2, 3)}`;
  });
  return `*** Begin Patch\n*** Update File: big.js\n${body.join("")}*** End Patch\n`;
}

/** Each run starts from a file that is on the disk, so that none pays for the one before. */
async function timed(text, work) {
  const descriptor = openSync(path, "w");
  writeFileSync(descriptor, text);
  fsyncSync(descriptor);
  closeSync(descriptor);
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function measure(kind, lines, hunks) {
  const text = Array.from({ length: lines }, (_, line) => `${kind.lineAt(line)}\n`).join("");
  const patch = patchFor(kind, lines, hunks);
  const [floors, ours] = [[], []];
  for (let run = 0; run < runs; run++) {
    floors.push(await timed(text, () => writeFileSync(path, readFileSync(path, "utf8").split("\n").join("\n"))));
    ours.push(await timed(text, () => applyPatch(patch, { cwd })));
  }
  const applied = readFileSync(path, "utf8").split("changed(").length - 1;
  if (applied !== hunks) throw new Error(`${kind.name}: ${applied} of ${hunks} hunks were applied.`);
  const [floor, time] = [median(floors), median(ours)];
  console.log(
    `| ${kind.name} | ${lines} | ${hunks} | ${floor.toFixed(1)} | ${time.toFixed(1)} | ${(time / floor).toFixed(2)} |`,
  );
}

try {
  console.log("| Match | Lines | Hunks | Floor, ms | applyPatch, ms | Ratio |\n|---|---|---|---|---|---|");
  for (const scale of [1, 10]) for (const kind of CASES) await measure(kind, 50_000 * scale, 200 * scale);
} finally {
  rmSync(cwd, { recursive: true });
}
