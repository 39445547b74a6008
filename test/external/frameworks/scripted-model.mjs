// A model on loopback that makes the calls it is given, in the syntax of whichever API is asked.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
const listOf = (value) => (Array.isArray(value) ? value : [{ text: value }]);
const resultOf = (content, flag) => ({
  text: listOf(content)
    .flatMap((part) => part.text ?? [])
    .join("\n"),
  images: listOf(content).flatMap(
    (part) => part.image_url ?? (part.source ? `data:${part.source.media_type};base64,${part.source.data}` : []),
  ),
  flag,
});

/** For each path: how to answer, and how to read a request's tools and results. */
const APIS = {
  "/v1/messages": {
    answer: (calls, id) => ({
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      usage,
      stop_reason: calls ? "tool_use" : "end_turn",
      content: calls?.map(([id, name, input]) => ({ type: "tool_use", id, name, input })) ?? [
        { type: "text", text: "Done." },
      ],
    }),
    tool: ({ name, input_schema, strict = false }) => ({ name, schema: input_schema, strict }),
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map((block) => [block.tool_use_id, resultOf(block.content, block.is_error)]),
  },
  "/v1/responses": {
    answer: (calls, id) => ({
      id: `resp_${id}`,
      object: "response",
      created_at: 1,
      model: "scripted",
      status: "completed",
      usage,
      output: calls?.map(([id, name, args]) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(args),
        status: "completed",
      })) ?? [
        {
          type: "message",
          id: `msg_${id}`,
          role: "assistant",
          status: "completed",
          content: [{ type: "output_text", text: "Done.", annotations: [] }],
        },
      ],
    }),
    tool: ({ name, parameters, strict }) => ({ name, schema: parameters, strict }),
    results: ({ input }) =>
      input.filter(({ type }) => type === "function_call_output").map((item) => [item.call_id, resultOf(item.output)]),
  },
  "/v1/chat/completions": {
    answer: (calls, id) => ({
      id: `chat_${id}`,
      object: "chat.completion",
      created: 1,
      model: "scripted",
      choices: [
        {
          index: 0,
          finish_reason: calls ? "tool_calls" : "stop",
          message: {
            role: "assistant",
            content: calls ? null : "Done.",
            tool_calls: calls?.map(([id, name, args]) => ({
              id,
              type: "function",
              function: { name, arguments: JSON.stringify(args) },
            })),
          },
        },
      ],
    }),
    tool: ({ function: { name, parameters, strict = false } }) => ({ name, schema: parameters, strict }),
    results: ({ messages }) =>
      messages
        .filter(({ role }) => role === "tool")
        .map((message) => [message.tool_call_id, resultOf(message.content)]),
  },
};

/** Each turn is a list of `[id, name, arguments]`. After the last, the model says "Done." */
export async function scriptedModel(t, turns) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const api = APIS[new URL(request.url, "http://127.0.0.1").pathname];
    const body = await json(request);
    const answer = api.answer(turns[requests.length], requests.length);
    requests.push({
      tools: body.tools.map(api.tool),
      read: (tools) => tools.map(api.tool),
      results: Object.fromEntries(api.results(body)),
    });
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
