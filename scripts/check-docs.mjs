// Checks the manual: each sample compiles or parses, each `toolrack` call is legal, and no link or page is lost.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { register } from "tsx/esm/api";
import { blocksOf, deadLinks } from "./docs/markdown.mjs";
import { sampleChecks } from "./docs/samples.mjs";
import { typeFaults } from "./docs/typescript.mjs";

register();
const { createProgram } = await import("../src/cli/program.ts");
const { withHosts } = await import("../src/cli/hosts.ts");

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (page) => readFileSync(join(root, page), "utf8");
const manual = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const pages = ["README.md", "sdk/python/README.md", "sdk/ruby/README.md", ...manual];
const NOT_CODE = ["", "text"];
const blocks = pages
  .flatMap((page) => blocksOf(read(page)).map((block) => ({ page, ...block })))
  .filter(({ language }) => !NOT_CODE.includes(language));
const isTyped = ({ language }) => language === "ts";

const faults = [
  ...manual
    .filter((page) => !read("README.md").includes(`](${page})`))
    .map((page) => `README.md does not list ${page}`),
  ...pages.flatMap((page) => deadLinks(join(root, page)).map(({ line, link }) => `${page}:${line}: dead link ${link}`)),
  ...typeFaults(root, blocks.filter(isTyped)),
];
const checks = sampleChecks(async () => {
  const program = createProgram();
  await withHosts(program, []);
  return program;
});
for (const { page, line, language, code } of blocks.filter((block) => !isTyped(block))) {
  try {
    if (!checks[language]) throw new Error(`No check reads "${language}". Add one to scripts/docs/samples.mjs.`);
    await checks[language](code);
  } catch (error) {
    faults.push(`${page}:${line}: ${error.message}`);
  }
}

for (const fault of faults) console.error(fault);
console.log(
  `${blocks.length} samples on ${pages.length} pages: ${faults.length === 0 ? "all is well" : "see the faults above"}`,
);
process.exitCode = faults.length === 0 ? 0 : 1;
