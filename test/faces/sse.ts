import type { Face } from "./face.ts";
import { AUTHORIZATION, type Server } from "./server.ts";

async function* eventsOf({ body }: Response) {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, event, data] = /^event: (.*)\ndata: (.*)$/s.exec(block) ?? [];
      if (event) yield { event, data: JSON.parse(data) };
    }
  }
}

export function sseFace({ url }: Server): Face {
  const post = (path, body, { signal, task } = {}) =>
    fetch(new URL(path, url), {
      method: "POST",
      headers: { ...AUTHORIZATION, "content-type": "application/json", ...(task && { "toolrack-task": task }) },
      body: JSON.stringify(body),
      signal,
    });
  return {
    async call(name, args, options) {
      for await (const { event, data } of eventsOf(await post(`/tools/${name}`, args, options))) {
        if (event === "approval") await post(`/approvals/${data.approvalId}`, { decision: options.decision });
        if (event === "result") return data;
      }
      throw new Error("The stream ended with no result.");
    },
  };
}
