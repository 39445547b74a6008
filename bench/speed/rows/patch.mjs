import { applyDiff } from "../../peers/patches.mjs";
import { CASES, patchContenders } from "../patches.mjs";
import { race } from "../race.mjs";

for (const kind of CASES) {
  const { floor, toolrack, peer } = patchContenders(kind, 50_000);
  const contenders = {
    "Floor: read, split, join, write": floor,
    "toolrack: also flushes to disk": toolrack,
    // It refuses a patch whose quotes differ. The other peers apply no patches.
    ...(kind.name !== "curly quotes" && { "OpenAI Agents: applyDiff between a read and a write": peer(applyDiff) }),
  };
  await race(`A patch of 200 hunks on 50,000 lines: ${kind.name}`, contenders, { rounds: 11 });
}
