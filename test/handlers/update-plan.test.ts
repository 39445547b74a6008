import { expect, test } from "vitest";
import { errorOf, textOf } from "../support/results.ts";
import { conversation } from "./read/conversation.ts";

test("raises the plan as an event, unasked under the strictest policy", async () => {
  const events = [];
  const options = { approval: "untrusted", sandbox: "read-only", onEvent: (event) => events.push(event) };
  const { call } = conversation("update_plan", {}, options);
  const args = { explanation: "Start.", plan: [{ step: "Read", status: "in_progress" }] };
  expect(textOf(await call(args))).toBe("Plan updated");
  expect(errorOf(await call({ plan: [{ step: "Read", status: "maybe" }] })).message).toContain("status");
  expect(events.filter(({ type }) => type === "plan")).toMatchObject([{ ...args, callId: expect.any(String) }]);
});
