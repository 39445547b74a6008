import { existsSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const SAVED = new URL("../../../shared/data/servers/", import.meta.url);

async function listedBy(server, argument) {
  const program = fileURLToPath(import.meta.resolve(`@modelcontextprotocol/${server}/dist/index.js`));
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [program, argument], stderr: "ignore" }),
  );
  const { tools } = await client.listTools();
  await client.close();
  return tools;
}

/** The saved tool lists beside the checkout if they are there, or else those of the reference servers. */
export const realTools = existsSync(SAVED)
  ? readdirSync(SAVED)
      .sort()
      .flatMap((file) => JSON.parse(readFileSync(new URL(file, SAVED), "utf8")).tools)
  : [...(await listedBy("server-everything", "stdio")), ...(await listedBy("server-filesystem", tmpdir()))];

let made = 0;

/**
 * Tools as they come off a connection, spread evenly over the real ones. No cache can know them: every object is new,
 * and every name and schema has a serial number in its text.
 */
export function freshTools(count) {
  const tools = Array.from({ length: count }, (_, index) => {
    const { name, description = "", inputSchema } = realTools[Math.floor((index * realTools.length) / count)];
    const serial = made++;
    return {
      name: `t${serial}_${name.replace(/\W/g, "_").slice(0, 40)}`,
      description,
      inputSchema: { ...inputSchema, description: `${inputSchema.description ?? "Arguments"} ${serial}` },
    };
  });
  return JSON.parse(JSON.stringify(tools));
}
