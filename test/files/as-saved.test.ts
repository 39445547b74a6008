// Every kind of file that users bring, in every way that their editors save it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPlan } from "../../src/agent/index.ts";
import { readPromptFile } from "../../src/cli/prompt-file.ts";
import { readSavedTools } from "../../src/cli/saved-tools.ts";
import { readUserText } from "../../src/files/user-text.ts";
import { readConfig } from "../../src/hosts/config/config-file.ts";
import { loadConfig } from "../../src/mcp/config.ts";
import { readEntry } from "../../src/mcp/entry.ts";
import { loadModes } from "../../src/modes/index.ts";
import { applyPatch } from "../../src/patch/index.ts";
import { readTokenFile } from "../../src/serve/token-file.ts";
import { unwrap } from "../support/results.ts";
import { scratch } from "../support/scratch.ts";

const WORD = "café crème";
const NAME = "Zoë's file (1)";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(text, "utf16le");
const SAVINGS = {
  "a BOM": (text) => `\uFEFF${text}`,
  CRLF: crlf,
  "no last newline": (text) => text.trimEnd(),
  "blank lines around it": (text) => `\r\n${text}\r\n \r\n`,
  "UTF-16LE and CRLF": (text) => utf16(`\uFEFF${crlf(text)}`),
  "UTF-16BE": (text) => utf16(`\uFEFF${text}`).swap16(),
  "UTF-16 with no BOM": utf16,
  "Windows-1252 and CRLF": (text) => Buffer.from(crlf(text), "latin1"),
};

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const jsonForms = (value) => [
  json(value),
  `// née\n${json(value).replace(/([^[{,\n])\n(?= *[}\]])/g, "$1, /* é */\n")}`,
];
const hashForms = (text) => [text, `# née\n${text.replaceAll("\n", " # é\n")}`];

const inFile = (read) => (content) => read(join(scratch({ [NAME]: content }), NAME));
const unwrapped = (read) => inFile(async (path) => unwrap(await read(path)));
const hostConfig = (format) => inFile((path) => unwrap(readConfig(path, format)).data);
const serverOf = async (raw, cwd) =>
  unwrap(await readEntry("s", raw, { cwd, workspaceFolder: cwd, env: {}, startupTimeoutMs: 1 })).endpoint;

const SERVERS = { mcpServers: { s: { command: "x", args: [WORD] } } };
const MODE = { slug: "m", name: "M", roleDefinition: "R", customInstructions: WORD, groups: ["read"] };

/** `forms` all say the same, and the first is the clean one. `read` throws the message that a user would see. */
const KINDS = {
  "an MCP config": {
    forms: jsonForms(SERVERS),
    read: inFile(async (path) => serverOf((await loadConfig(path, "/")).entries.get("s"), "/")),
  },
  "a server's envFile": {
    forms: hashForms(`A=${WORD}\nB="two"\n`),
    read: async (content) => (await serverOf({ command: "x", envFile: NAME }, scratch({ [NAME]: content }))).env,
  },
  "a saved tool list": {
    forms: jsonForms({ tools: [{ name: "t", description: WORD, inputSchema: { type: "object" } }] }),
    read: unwrapped(readSavedTools),
  },
  "a plan": {
    forms: [
      ...jsonForms({ steps: [{ tool: "t", args: { a: WORD } }] }),
      ...hashForms(`steps:\n  - tool: t\n    args:\n      a: ${WORD}\n`),
    ],
    read: unwrapped(readPlan),
  },
  "a mode file": {
    forms: [
      ...jsonForms({ customModes: [MODE] }),
      ...hashForms(
        `customModes:\n  - slug: m\n    name: M\n    roleDefinition: R\n    customInstructions: ${WORD}\n    groups: [read]\n`,
      ),
    ],
    read(content) {
      const cwd = scratch({ ".roomodes": content });
      const { modes, failures } = loadModes({ cwd, globalDir: cwd });
      if (failures.length > 0) throw new Error(failures[0].message);
      return modes.at(-1);
    },
  },
  "a patch": {
    forms: [`*** Begin Patch\n*** Update File: é.txt\n@@\n à\n-old\n+${WORD}\n*** End Patch\n`],
    async read(content) {
      const cwd = scratch({ [NAME]: content, "é.txt": "à\nold\n" });
      unwrap(await applyPatch(unwrap(await readUserText(join(cwd, NAME))), { cwd }));
      return readFileSync(join(cwd, "é.txt"), "utf8");
    },
  },
  "a host's JSON": { forms: jsonForms(SERVERS), read: hostConfig("json") },
  "a host's JSONC": { forms: jsonForms(SERVERS), read: hostConfig("jsonc") },
  "a host's TOML": {
    forms: [...hashForms(`[s]\nargs = ["${WORD}"]\n`), `[s]\nargs = [\n  "${WORD}",\n]\n`],
    read: hostConfig("toml"),
  },
  "a host's .env": { forms: hashForms(`A=${WORD}\nB="two"\n`), read: hostConfig("env") },
  "a token file": {
    forms: [
      ...jsonForms({ version: 1, roles: { [WORD]: ["read"] }, tokens: { "token-for-a-test": WORD } }),
      ...hashForms(`version: 1\nroles:\n  ${WORD}: [read]\ntokens:\n  token-for-a-test: ${WORD}\n`),
    ],
    read: unwrapped(readTokenFile),
  },
  "a prompt file": {
    forms: [
      ...jsonForms({ prompts: [{ name: "p", version: 1, description: `${WORD}\nand more`, template: "T" }] }),
      `prompts:\n  - name: p\n    version: 1\n    description: |-\n      ${WORD}\n      and more\n    template: T\n`,
    ],
    read: inFile(async (path) => JSON.stringify((await readPromptFile(path)).list())),
  },
};

describe.each(Object.entries(KINDS))("%s", (_kind, { forms, read }) => {
  test.each(Object.entries(SAVINGS))("with %s reads as the clean file", async (_saving, save) => {
    const clean = await read(forms[0]);
    expect(JSON.stringify(clean)).toContain(WORD);
    for (const form of forms) expect(await read(save(form)), form).toEqual(clean);
  });

  test("cut short in UTF-16 is refused with the cause", async () => {
    const cut = utf16(`\uFEFF${forms[0]}`).subarray(0, -1);
    await expect(async () => read(cut)).rejects.toThrow("UTF-16 text that is cut short");
  });
});

describe("other letter case", () => {
  test.each([
    ["an MCP config", "mcpServers", "McpServers"],
    ["an MCP config", "mcpServers", "MCP_SERVERS"],
    ["an MCP config", "command", "Command"],
    ["a mode file", "read", "Read"],
  ])("in %s, %s may be %s", async (kind, word, respelt) => {
    const { forms, read } = KINDS[kind];
    expect(await read(forms[0].replace(word, respelt))).toEqual(await read(forms[0]));
  });

  test.each([
    ["a saved tool list", "inputSchema", "InputSchema", '"InputSchema" must be written "inputSchema"'],
    ["a saved tool list", "tools", "Tools", '{"tools": [...]}'],
    ["a plan", "steps", "Steps", '{ "steps":'],
    ["a plan", "args", "Args", "Args: is not a known key"],
    ["a mode file", "customModes", "CustomModes", "a list named customModes"],
    ["a mode file", "customInstructions", "custominstructions", "must be written customInstructions"],
    ["a patch", "Update File", "update file", "*** Update File:"],
    ["a token file", "tokens", "Tokens", "takes only version, roles, tokens"],
    ["a prompt file", "template", "Template", 'Did you mean "template"?'],
  ])("in %s, %s as %s is refused with the right spelling", async (kind, word, respelt, message) => {
    const { forms, read } = KINDS[kind];
    await expect(async () => read(forms[0].replace(word, respelt))).rejects.toThrow(message);
  });
});

test("a prompt whose name is an object is refused with the cause", async () => {
  const content = json({ prompts: [{ name: { toString: 1 } }] });
  await expect(KINDS["a prompt file"].read(content)).rejects.toThrow("it needs a name");
});
