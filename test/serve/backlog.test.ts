import { expect, onTestFinished, test, vi } from "vitest";
import { Backlog } from "../../src/serve/backlog.ts";

test("a reader is dropped only when it takes nothing for the whole stall time", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const drop = vi.fn();
  const backlog = new Backlog({ unsentBytes: 10, stallMs: 100 }, drop);
  const waiting = [];
  backlog.send(1000, (taken) => taken());
  vi.advanceTimersByTime(500);
  for (const _ of [1, 2]) backlog.send(5, (taken) => waiting.push(taken));
  vi.advanceTimersByTime(99);
  waiting[0]();
  vi.advanceTimersByTime(99);
  expect(drop).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(drop).toHaveBeenCalledOnce();
});
