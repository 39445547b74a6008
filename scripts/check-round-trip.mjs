// Holds the conversion figures of docs/schemas.md. It runs ../shared/checks/round-trip.mjs, which shares no code with
// the product, and fails on any figure outside its bound.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";

const DATA = "../shared/data";
const HALVES = [
  ["openai-responses", "openai-responses+strict", "anthropic", "gemini-openapi"],
  ["openai-chat+strict", "anthropic+strict", "gemini", "bedrock"],
];

const isStrict = (target) => target.endsWith("+strict");
const isClosed = (target) => isStrict(target) || target === "gemini-openapi";
const strictShare = (target, onOpenAi, onAnthropic) =>
  isStrict(target) ? (target.startsWith("openai") ? onOpenAi : onAnthropic) : 0;

/** Each suite gives a target's lower and upper bounds. */
const SUITES = {
  servers: {
    files: readdirSync(`${DATA}/servers`).map((name) => `${DATA}/servers/${name}`),
    least: (target, tools) => ({ clean: tools, strict: strictShare(target, tools, 650), "declared%": 100 }),
    most: (target) => ({ kB: isStrict(target) ? 1050 : target === "gemini-openapi" ? 970 : 960 }),
  },
  reports: { files: [`${DATA}/reports.json`], least: (_target, tools) => ({ clean: tools }), most: () => ({}) },
  bench: {
    files: [`${DATA}/schema-bench.jsonl.gz`],
    least: (target, tools) => ({
      clean: 0.997 * tools,
      strict: strictShare(target, 0.995, 0.88) * tools,
      "native%": isClosed(target) ? 94 : 100,
      "declared%": 98,
    }),
    most: () => ({ crashed: 0, refused: 0, broken: 0, untold: 0, changed: 0, closed: 180 }),
  },
};

async function measure(files, targets) {
  const flags = targets.flatMap((target) => ["--target", target]);
  const args = ["../shared/checks/round-trip.mjs", ...files, ...flags, "--json"];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

for (const [suite, { files, least, most }] of Object.entries(SUITES)) {
  const table = Object.assign({}, ...(await Promise.all(HALVES.map((targets) => measure(files, targets)))));
  console.log(suite);
  console.table(table);
  for (const [target, row] of Object.entries(table)) {
    const misses = [
      ...Object.entries(least(target, row.tools)).filter(([column, bound]) => !(row[column] >= bound)),
      ...Object.entries(most(target)).filter(([column, bound]) => !(row[column] <= bound)),
    ];
    for (const [column, bound] of misses) {
      console.error(`${suite}, ${target}: ${column} is ${row[column]}, and its bound is ${bound}`);
      process.exitCode = 1;
    }
  }
}
