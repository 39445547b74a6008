import { isObject } from "../core/json.ts";
import { OPENAI_DIALECT, OPENAI_STRICT } from "./openai-schemas.ts";
import { asText, type Fields, fieldsOf, notAResponse, objectsIn, stringOf, withLastTruncated } from "./reading.ts";
import { dataUrl, type Piece, piecesOf, textIn, withImagesAfter } from "./results.ts";
import { type Answer, type Declaration, type ObjectSchema, PLAIN_NAMES, type Wire, type WireCall } from "./wire.ts";

type Grammar = { type: "grammar"; grammar: { syntax: "lark" | "regex"; definition: string } };

export type ChatTool =
  | { type: "function"; function: { name: string; description?: string; parameters: ObjectSchema; strict: boolean } }
  | { type: "custom"; custom: { name: string; description?: string; format?: Grammar } };

export interface ChatResponse {
  readonly choices: readonly object[];
}

type UserPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

export type ChatAnswer =
  { role: "tool"; tool_call_id: string; content: string } | { role: "user"; content: UserPart[] };

type ToolCall =
  | { id: string; type: "function"; function: { name: string; arguments: string } }
  | { id: string; type: "custom"; custom: { name: string; input: string } };

export type ChatCalls = { role: "assistant"; content: null; tool_calls: ToolCall[] };

function declare({ kind, name, description, schema, strict, grammar }: Declaration): ChatTool {
  if (kind !== "freeform") {
    const parameters = schema;
    return {
      type: "function",
      function: description === "" ? { name, parameters, strict } : { name, description, parameters, strict },
    };
  }
  const named = description === "" ? { name } : { name, description };
  return {
    type: "custom",
    custom: { ...named, ...(grammar && { format: { type: "grammar", grammar: { ...grammar } } }) },
  };
}

function readCall(call: Fields): WireCall {
  const id = stringOf(call.id);
  if (isObject(call.custom))
    return { id, kind: "freeform", name: stringOf(call.custom.name), arguments: { input: call.custom.input } };
  const { name, arguments: args } = fieldsOf(call.function);
  return { id, kind: "function", name: stringOf(name), arguments: args };
}

const writeCall = ({ id, kind, name, arguments: args }: WireCall): ToolCall =>
  kind === "freeform"
    ? { id, type: "custom", custom: { name, input: stringOf(fieldsOf(args).input) } }
    : { id, type: "function", function: { name, arguments: asText(args) } };

const partOf = (piece: Piece): UserPart =>
  piece.type === "text" ? piece : { type: "image_url", image_url: { url: dataUrl(piece) } };

/** A tool message holds only text, so images follow in one user message, after every call has its answer. */
function writeAnswers(answers: readonly Answer[]): ChatAnswer[] {
  const shown: Piece[] = [];
  const messages = answers.map(({ call, result }): ChatAnswer => {
    const { inside, after } = withImagesAfter(piecesOf(result, false), call.id);
    shown.push(...after);
    return { role: "tool", tool_call_id: call.id, content: textIn(inside) };
  });
  return shown.length > 0 ? [...messages, { role: "user", content: shown.map(partOf) }] : messages;
}

export const openaiChat: Wire<ChatTool, ChatCalls | ChatAnswer> = {
  dialect: OPENAI_DIALECT,
  strict: OPENAI_STRICT,
  names: PLAIN_NAMES,
  maxTools: 128,
  maxCalls: 128,
  textResults: true,
  kinds: ["freeform"],
  legalId: /^[\w-]{1,40}$/,
  declare: (tools) => tools.map(declare),
  readCalls(response) {
    const { choices } = fieldsOf(response);
    if (!Array.isArray(choices)) notAResponse("openai-chat", "a completion with a `choices` list");
    const { message, delta, finish_reason: reason } = fieldsOf(choices[0]);
    if (delta && !message) notAResponse("openai-chat", "a whole completion, and this is one chunk of a stream");
    return withLastTruncated(
      objectsIn(fieldsOf(message).tool_calls).map(readCall),
      reason === "length" || reason === "content_filter",
    );
  },
  writeCalls: (calls) => [{ role: "assistant", content: null, tool_calls: calls.map(writeCall) }],
  writeAnswers,
};
