import { expect, test } from "vitest";
import { errorOf, textOf } from "../support/results.ts";
import { conversation } from "./read/conversation.ts";

const barrier = (participants, timeout_ms = 50_000) => ({ barrier: { id: "b", participants, timeout_ms } });

test("calls meet at a barrier, which can then be used again", async () => {
  const { call } = conversation("test_sync_tool");
  const results = await Promise.all([1, 2, 3, 4].map((ms) => call({ ...barrier(2), sleep_before_ms: ms })));
  expect(results.map(textOf)).toEqual(["ok", "ok", "ok", "ok"]);
});

test("two conversations do not meet", async () => {
  const results = await Promise.all([1, 2].map(() => conversation("test_sync_tool").call(barrier(2, 100))));
  expect(results.map((result) => errorOf(result).kind)).toEqual(["timeout", "timeout"]);
});

test("a call that timed out or was cancelled no longer counts", async () => {
  const { call } = conversation("test_sync_tool");
  expect(errorOf(await call(barrier(2, 1))).kind).toBe("timeout");
  const controller = new AbortController();
  const waiting = call(barrier(2), controller.signal);
  expect(errorOf(await call({ ...barrier(3), sleep_before_ms: 1 })).message).toContain("waiting for 2 participants");
  controller.abort();
  expect(errorOf(await waiting).kind).toBe("cancelled");
  expect(errorOf(await call(barrier(2, 1))).kind).toBe("timeout");
});
