import type { ToolOutput } from "../../../core/content.ts";
import { fail, type Result } from "../../../core/result.ts";
import type { RouterEvent } from "../../../router/types.ts";
import type { ToolChoice } from "../../catalogue-api.ts";
import { answerIn, post } from "../client.ts";

export type Question = Extract<RouterEvent, { type: "approval" }> & { readonly approvalId: string };
export type CallEvent = Exclude<RouterEvent, { type: "approval" }> | Question;

/** Runs a call, passing on its events. Aborting closes the connection, which cancels it. Never rejects. */
export async function streamCall(
  subject: ToolChoice & { readonly name: string },
  json: string,
  signal: AbortSignal,
  onEvent: (event: CallEvent) => void,
): Promise<Result<ToolOutput>> {
  const response = await post("call", json, { subject, signal });
  if (response && !response.ok) return (await answerIn(response)) as Result<ToolOutput>;
  const reader = response?.body?.pipeThrough(new TextDecoderStream()).getReader();
  const next = async (): Promise<string | undefined> => (await reader?.read().catch(() => undefined))?.value;
  let name = "";
  let unfinished = "";
  for (let chunk = await next(); chunk !== undefined; chunk = await next()) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event: ")) name = line.slice("event: ".length);
      if (!line.startsWith("data: ")) continue;
      const data: unknown = JSON.parse(line.slice("data: ".length));
      if (name === "result") return data as Result<ToolOutput>;
      onEvent(data as CallEvent);
    }
  }
  return signal.aborted
    ? fail("cancelled", "You cancelled the call. What it had already done stays done.")
    : fail("failed", "The connection ended before the call did, so its outcome is not known.");
}
