// Runs one target's cases until its CPU time is spent, and reports the first find of each kind.
import { openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { inputOf } from "./inputs.mjs";
import { ORACLES } from "./oracles.mjs";

const [target, folder, ...numbers] = process.argv.slice(2);
const [first, cases, seconds] = numbers.map(Number);
const progress = openSync(join(folder, "progress"), "r+");
const seen = new Set();

function secondsSpent() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

for (let seed = first; seed < first + cases && secondsSpent() < seconds; seed++) {
  writeSync(progress, String(seed), 0);
  const input = inputOf(target, seed);
  try {
    await ORACLES[target](input, join(folder, "files"));
  } catch (error) {
    const lines = String(error?.stack ?? error).split("\n");
    const frames = lines.filter((line) => /^\s+at /.test(line)).slice(0, 4);
    const kind = frames.slice(0, 2).join();
    if (!seen.has(kind)) process.send({ seed, fault: [String(error).split("\n")[0], ...frames].join("\n") });
    seen.add(kind);
  }
}
