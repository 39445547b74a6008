import { isObject } from "../core/json.ts";
import type { ClosedDialect, Dialect, OpenDialect } from "../schema/dialect.ts";
import type { Node } from "../schema/node.ts";
import { type Fields, fieldsOf, notAResponse, objectsIn, stringOf, withLastTruncated } from "./reading.ts";
import { imagesIn, piecesOf, textIn } from "./results.ts";
import type { Answer, Declaration, Wire, WireCall } from "./wire.ts";

type FunctionDeclaration = {
  name: string;
  description?: string;
  parametersJsonSchema?: Record<string, unknown>;
  parameters?: Record<string, unknown>;
};

export type GeminiTool = { functionDeclarations?: FunctionDeclaration[]; googleSearch?: Record<string, never> };

export interface GeminiResponse {
  readonly candidates?: readonly object[] | undefined;
}

type FunctionResponse = {
  id?: string;
  name: string;
  response: { output: string } | { error: string };
  parts?: { inlineData: { mimeType: string; data: string } }[];
};

export type GeminiAnswer = { role: "user"; parts: { functionResponse: FunctionResponse }[] };
export type GeminiCalls = {
  role: "model";
  parts: { functionCall: { id?: string; name: string; args: Fields }; thoughtSignature?: string }[];
};

const JSON_DIALECT: OpenDialect = { kind: "open", declaresRequired: true, escapableLoops: true, maxDepth: 32 };

const OPENAPI_KEYWORDS: ReadonlySet<keyof Node> = new Set([
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
] as const);

const OPENAPI_DIALECT: ClosedDialect = {
  kind: "closed",
  rootKey: { legal: /^[A-Za-z_]\w{0,63}$/, illegal: /\W+/g },
  // The limit is 32 schemas, and each level of a value may take two: its `anyOf` and itself.
  maxDepth: 15,
  listsNest: true,
  optional: "omit",
  references: "none",
  syntax: "openapi",
  keeps: (keyword, value) => OPENAPI_KEYWORDS.has(keyword) || (keyword === "format" && value === "date-time"),
  takesLiteral: (value) => typeof value === "string" && value !== "",
};

/** Google's documented stand-in for the signature of a call that its own model did not make. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";

function readCall({ functionCall, thoughtSignature }: Fields): WireCall[] {
  if (!isObject(functionCall)) return [];
  const { id, name, args, partialArgs, willContinue } = functionCall;
  const signature = stringOf(thoughtSignature) || undefined;
  const isPartial = partialArgs !== undefined || willContinue === true;
  return [
    {
      id: stringOf(id),
      anonymous: !id,
      kind: "function",
      name: stringOf(name),
      arguments: args,
      signature,
      truncated: isPartial,
    },
  ];
}

/** The result is always text inside `response`, where a `$ref` key would be read as a pointer to a media part. */
function writeAnswer({ call, result }: Answer): { functionResponse: FunctionResponse } {
  const pieces = piecesOf(result, true);
  const parts = imagesIn(pieces).map(({ mimeType, data }) => ({ inlineData: { mimeType, data } }));
  const text = textIn(pieces) || "See the attached image.";
  const response = result.ok ? { output: text } : { error: text };
  return {
    functionResponse: {
      ...(!call.anonymous && { id: call.id }),
      name: call.name,
      response,
      ...(parts.length > 0 && { parts }),
    },
  };
}

function geminiWire(
  dialect: Dialect,
  schemaField: (tool: Declaration) => Partial<FunctionDeclaration>,
): Wire<GeminiTool, GeminiCalls | GeminiAnswer> {
  return {
    dialect,
    names: { legal: /^[A-Za-z_][\w.-]{0,63}$/, illegal: /[^\w.-]+/g, maxLength: 64 },
    maxTools: 512,
    kinds: ["web-search"],
    legalId: /^[\w-]{1,64}$/,
    declare(tools) {
      const functionDeclarations = tools
        .filter((tool) => tool.kind === "function")
        .map((tool) => ({
          name: tool.name,
          ...(tool.description !== "" && { description: tool.description }),
          ...schemaField(tool),
        }));
      return [
        ...(functionDeclarations.length > 0 ? [{ functionDeclarations }] : []),
        ...(functionDeclarations.length < tools.length ? [{ googleSearch: {} }] : []),
      ];
    },
    readCalls(response) {
      const { candidates, promptFeedback, usageMetadata } = fieldsOf(response);
      if (!Array.isArray(candidates) && !promptFeedback && !usageMetadata)
        notAResponse("gemini", "a response with a `candidates` list");
      const { content, finishReason = "STOP" } = fieldsOf(objectsIn(candidates)[0]);
      return withLastTruncated(
        objectsIn(fieldsOf(content).parts).flatMap(readCall),
        finishReason !== "STOP" && finishReason !== null && finishReason !== "FINISH_REASON_UNSPECIFIED",
      );
    },
    writeCalls: (calls) => [
      {
        role: "model",
        parts: calls.map(({ id, name, arguments: args, signature }, index) => {
          // Gemini 3 checks the signature of each turn's first call.
          const thoughtSignature = signature ?? (index === 0 ? FOREIGN_SIGNATURE : undefined);
          return { functionCall: { id, name, args: fieldsOf(args) }, ...(thoughtSignature && { thoughtSignature }) };
        }),
      },
    ],
    writeAnswers: (answers) => [{ role: "user", parts: answers.map(writeAnswer) }],
  };
}

export const gemini = geminiWire(JSON_DIALECT, ({ schema }) => ({ parametersJsonSchema: schema }));

/** An object with no properties is refused here, so a tool that takes none has no `parameters`. */
export const geminiOpenApi = geminiWire(OPENAPI_DIALECT, ({ schema, description }) => {
  if (Object.keys(fieldsOf(schema.properties)).length > 0) return { parameters: schema };
  return schema.description ? { description: `${description}\n${schema.description}`.trim() } : {};
});
