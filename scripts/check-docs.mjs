// Type-checks each ```ts block of README.md and docs/ as a module of its own, against the built declarations.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const BLOCK = /^[ \t]*(`{3,})(?:ts|typescript)\b.*\n([\s\S]*?)^[ \t]*\1/gm;

const docs = readdirSync(join(root, "docs"), { recursive: true }).map((name) => join("docs", name));
const pages = ["README.md", ...docs].filter((page) => page.endsWith(".md") && existsSync(join(root, page)));

// Inside the package, "toolrack" resolves to dist/ through its own `exports`, as it does for a user.
const work = mkdtempSync(join(root, "doc-samples-"));
try {
  let count = 0;
  for (const page of pages) {
    const text = readFileSync(join(root, page), "utf8");
    for (const { 2: code, index } of text.matchAll(BLOCK)) {
      const file = join(work, `${page}.${++count}.ts`);
      mkdirSync(dirname(file), { recursive: true });
      // Leading blank lines make the compiler's line numbers those of the page.
      writeFileSync(file, "\n".repeat(text.slice(0, index).split("\n").length) + code);
    }
  }
  const compilerOptions = {
    target: "es2023",
    module: "nodenext",
    moduleDetection: "force",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  };
  // The frameworks are installed apart from the rest.
  const config = { extends: "../test/external/frameworks/tsconfig.paths.json", compilerOptions };
  writeFileSync(join(work, "tsconfig.json"), JSON.stringify(config));
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd: work });
  process.stderr.write(`${stdout}${stderr}`.replace(/\.md\.\d+\.ts\((\d+),(\d+)\)/g, ".md:$1:$2"));
  console.log(`${count} samples on ${pages.length} pages: ${status === 0 ? "all compile" : "some do not compile"}`);
  process.exitCode = status === 0 ? 0 : 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
