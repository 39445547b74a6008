import { expect, test } from "vitest";
import { forPage } from "../../src/console/host-wording.ts";

test.each([
  ["/home/a/app", "/home/a/app/.mcp.json and /home/a/.codex", "./.mcp.json and ~/.codex"],
  ["/home/a", "/home/a/.codex", "~/.codex"],
  ["/home/a/app", "/mnt/home/a/x /home/ab/x", "/mnt/home/a/x /home/ab/x"],
  ["/", "It must start with https://.", "It must start with https://."],
])("in %s, only whole folders are shortened: %s", (cwd, text, said) => {
  expect(forPage(text, { home: "/home/a", cwd, env: {} })).toBe(said);
});
