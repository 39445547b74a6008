import { setTimeout as sleep } from "node:timers/promises";
import { MAX_TIMER_MS } from "../core/limits.ts";
import { fail, ok, type Result } from "../core/result.ts";
import type { Args } from "../spec/builtin/fields.ts";
import type { testSyncSpec } from "../spec/builtin/test-sync.ts";
import { reply, type ToolContext, type ToolReply } from "../tool.ts";
import { hostOf, type Owned } from "./host.ts";

type SyncArgs = Args<typeof testSyncSpec>;

interface Barrier {
  readonly participants: number;
  /** Aborting one ends its call's wait. */
  readonly waiting: Set<AbortController>;
}

interface Barriers extends Owned {
  readonly byId: Map<string, Barrier>;
}

/** Closing a conversation aborts its calls, and each leaves its own barrier. */
function createBarriers(): Barriers {
  const byId = new Map<string, Barrier>();
  return { byId, close: () => byId.clear() };
}

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(Math.min(ms, MAX_TIMER_MS), undefined, { signal });

export async function testSync(args: SyncArgs, ctx: ToolContext): Promise<string | ToolReply> {
  if (args.sleep_before_ms) await pause(args.sleep_before_ms, ctx.signal);
  const met = args.barrier && (await meet(args.barrier, ctx));
  if (met && !met.ok) return reply(met);
  if (args.sleep_after_ms) await pause(args.sleep_after_ms, ctx.signal);
  return "ok";
}

async function meet(wanted: NonNullable<SyncArgs["barrier"]>, ctx: ToolContext): Promise<Result<void>> {
  const { id, participants, timeout_ms: timeoutMs = 1000 } = wanted;
  ctx.signal.throwIfAborted();
  const { byId } = hostOf(ctx).workspace.own(createBarriers);
  const barrier = byId.get(id) ?? { participants, waiting: new Set() };
  if (barrier.participants !== participants) {
    return fail("invalid-arguments", `The barrier "${id}" is waiting for ${barrier.participants} participants.`);
  }
  if (barrier.waiting.size + 1 === participants) {
    byId.delete(id);
    for (const other of barrier.waiting) other.abort();
    return ok(undefined);
  }
  const wait = new AbortController();
  const cancel = (): void => wait.abort();
  byId.set(id, barrier);
  barrier.waiting.add(wait);
  ctx.signal.addEventListener("abort", cancel);
  try {
    await pause(timeoutMs, wait.signal);
    return fail("timeout", `The barrier "${id}" did not get ${participants} calls within ${timeoutMs} ms.`);
  } catch {
    ctx.signal.throwIfAborted();
    return ok(undefined);
  } finally {
    ctx.signal.removeEventListener("abort", cancel);
    barrier.waiting.delete(wait);
    if (barrier.waiting.size === 0 && byId.get(id) === barrier) byId.delete(id);
  }
}
