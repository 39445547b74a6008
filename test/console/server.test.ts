import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runCli } from "../cli/run-cli.ts";
import { placeWith, startConsole } from "./running.ts";

async function statusWith(address, headers) {
  const [response] = await once(request(address, { method: "POST", headers }).end(), "response");
  response.destroy();
  return response.statusCode;
}

test("the page is served under a strict policy, and the routes only to its own origin with the token", async () => {
  const { url, origin, token, post, ask, child, done } = await startConsole();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\da-f]{64}$/);
  const page = await fetch(origin);
  const policy = page.headers.get("content-security-policy");
  expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toContain("unsafe");
  expect(await page.text()).not.toContain(token);

  for (const route of ["session", "pulse", "catalogue", "tool", "call", "decision", "host", "change", "token"]) {
    expect((await post(route, {}, { authorization: "Bearer wrong" })).status, route).toBe(401);
  }
  const authorization = `Bearer ${token}`;
  const session = `${origin}/api/session`;
  expect(await statusWith(`${session}?token=${token}`, {})).toBe(401);
  expect(await statusWith(session, { authorization, host: "rebound.example" })).toBe(403);
  expect(await statusWith(session, { authorization, origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await statusWith(session, { authorization, "content-length": 2 ** 26 })).toBe(413);
  expect((await post("constructor")).status).toBe(404);

  for (const [route, body, message] of [
    ["catalogue", "[", "JSON is not valid"],
    ["catalogue", { model: 4 }, '"model" must be text'],
    ["catalogue", { model: "o3", wire: "antropic" }, 'Did you mean "anthropic"'],
    ["catalogue", { model: "o3", features: { plan: true } }, 'Did you mean "plan_tool"'],
    ["host", { host: "codx" }, 'Did you mean "codex"'],
    ["change", { host: "codex", name: "a", action: "add-server", transport: "stdio", args: "x" }, "list of texts"],
  ]) {
    const response = await post(route, body);
    expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(message)]);
  }
  expect((await ask("catalogue", { model: "" })).value.tools).toEqual([]);

  const place = placeWith();
  const taken = await runCli(["console", "--no-open", "--port", new URL(origin).port], place);
  expect(taken).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("it is in use") });
  expect(await runCli(["console", "--no-open", "--mode", "nope"], place)).toMatchObject({ code: 2, stdout: "" });

  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});

test("the browser is started with a ticket that buys the token once", async () => {
  const { origin, token, post, ...running } = await startConsole([], {}, "recorder");
  const opened = new URL(await running.opened());
  expect(opened.origin).toBe(origin);
  expect(opened.href).not.toContain(token);
  const headers = { authorization: `Bearer ${opened.hash.replace("#ticket=", "")}` };
  expect((await post("session", {}, headers)).status).toBe(401);
  expect(await (await post("token", {}, headers)).json()).toEqual({ ok: true, value: token });
  expect((await post("token", {}, headers)).status).toBe(401);
});

test("the catalogue declares what dump prints, and --yes approves, with no browser to open", async () => {
  const flags = ["--model", "gpt-5-codex", "--enable", "web_search_request"];
  const running = await startConsole([...flags, "--yes", "--approval", "untrusted"], {}, "missing");
  const { ask, post, output, cwd } = running;
  await vi.waitFor(() => expect(output.stderr).toContain("Open the address yourself."), 20_000);
  const { start } = (await ask("session")).value;
  const choice = { ...start, wire: "anthropic", strict: true };
  const declared = [];
  for (const { name } of (await ask("catalogue", choice)).value.tools) {
    declared.push(...JSON.parse((await ask("tool", { ...choice, name })).value.sent.declaration));
  }
  const dumped = await runCli(["dump", ...flags, "--wire", "anthropic", "--strict"], running);
  expect(declared).toEqual(JSON.parse(dumped.stdout));

  const subject = { "toolrack-subject": JSON.stringify({ ...start, name: "apply_patch" }) };
  const input = "*** Begin Patch\n*** Add File: made.txt\n+hello\n*** End Patch";
  expect(await (await post("call", { input }, subject)).text()).not.toContain("approvalId");
  expect(existsSync(join(cwd, "made.txt"))).toBe(true);
});

test("a change is written only with the digest of its present diff, and no answer holds a secret", async () => {
  const [key, variable] = ["sk-stored-0123456789abcdefghij", "ghp_variable0123456789abcdefgh"];
  const { post, read, root } = await startConsole();
  const answers = [];
  const ask = async (route, body) => {
    answers.push(await (await post(route, body)).text());
    return JSON.parse(answers.at(-1));
  };
  const write = async (change) => {
    const { value, error } = await ask("change", change);
    expect(error).toBeUndefined();
    expect(value.isWritten).toBe(false);
    expect((await ask("change", { ...change, digest: "0" })).value.isWritten).toBe(false);
    expect((await ask("change", { ...change, digest: value.digest })).value.isWritten).toBe(true);
  };
  for (const { id: host } of (await ask("session")).value.hosts) {
    const { service, mcp } = (await ask("host", { host })).value;
    const provider = { host, baseUrl: "http://127.0.0.1:9/v1", model: "m" };
    const server = { host, scope: "user", transport: "stdio", command: "node" };
    if (mcp) await write({ ...server, action: "add-server", name: "first", env: { GITHUB: variable } });
    if (service) await write({ ...provider, action: "add-provider", name: "one", apiKey: key });
    if (service) await write({ host, action: "use-provider", name: "one" });
    if (service) await write({ ...provider, action: "add-provider", name: "two", apiKey: "other" });
    if (mcp) await write({ ...server, action: "add-server", name: "second" });
    await ask("host", { host });
    if (mcp) await write({ ...server, action: "remove-server", name: "first" });
    if (service) await ask("change", { host, action: "remove-provider", name: "one" });
  }
  expect(read("home/.codex/config.toml")).toContain(key);
  writeFileSync(join(root, "home/.codex/config.toml"), `token = "${key}\n`);
  writeFileSync(join(root, "home/.cursor/mcp.json"), `{ "token": ${variable} }`);
  for (const host of ["codex", "cursor"])
    expect((await ask("host", { host })).value.mcp.scopes[0].servers.ok).toBe(false);
  expect(answers.filter((text) => text.includes(key.slice(0, 14)) || text.includes(variable.slice(0, 14)))).toEqual([]);
});
