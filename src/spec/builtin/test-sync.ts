import { Integer, Optional } from "typebox";
import { closed, functionSpec, optionalCount, text } from "./fields.ts";

export const testSyncSpec = functionSpec("test_sync_tool", "For testing a harness: sleep, and meet other calls.", {
  sleep_before_ms: optionalCount("Sleep before the barrier.", 0),
  sleep_after_ms: optionalCount("Sleep after the barrier.", 0),
  barrier: Optional(
    closed({
      id: text("Calls with the same id meet."),
      participants: Integer({ minimum: 1, description: "How many calls must arrive." }),
      timeout_ms: optionalCount("How long to wait for them. Default: 1000."),
    }),
  ),
});
