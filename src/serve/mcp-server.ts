import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ListToolsResult,
  type McpRequestContext,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { ToolOutput } from "../core/content.ts";
import { MAX_TIMER_MS } from "../core/limits.ts";
import { META } from "../core/meta-keys.ts";
import type { Result } from "../core/result.ts";
import { VERSION } from "../core/version.ts";
import type { Approver, EventListener } from "../router/types.ts";
import { approvalOf, cannotAsk, elicitationOf } from "./elicitation.ts";
import { toCallToolResult } from "./meta.ts";
import { RepeatedCalls } from "./repeated-calls.ts";
import type { Caller, ServedCall, Service } from "./service.ts";

export interface McpFaceOptions {
  /** What clients show as the server's name. Default: `toolrack`. */
  readonly name?: string | undefined;
  readonly instructions?: string | undefined;
}

const APPROVAL = "approval";

/** The service as MCP, in both generations. Each transport asks it for a server for each connection or request. */
export class McpFace {
  readonly #service: Service;
  readonly #options: McpFaceOptions;
  readonly #repeats: RepeatedCalls;

  constructor(service: Service, options: McpFaceOptions = {}) {
    this.#service = service;
    this.#options = options;
    this.#repeats = new RepeatedCalls(service);
  }

  /** `lasting` says that the connection outlives one request, so that the server can tell it of list changes. */
  serverFor(caller: Caller, era: McpRequestContext["era"], lasting: boolean): Server {
    const { name = "toolrack", instructions } = this.#options;
    const server = new Server(
      { name, version: VERSION },
      { capabilities: { tools: { listChanged: lasting || era === "modern" } }, ...(instructions && { instructions }) },
    );
    server.setRequestHandler("tools/list", () => ({ tools: this.#service.list(caller) }) as ListToolsResult);
    server.setRequestHandler("tools/call", ({ params }, ctx) => {
      const task = ctx.mcpReq._meta?.[META.task];
      const call = { name: params.name, arguments: params.arguments, task: task == null ? undefined : String(task) };
      return era === "modern" ? this.#callRepeating(caller, call, ctx) : this.#callAsking(caller, call, ctx, server);
    });
    if (lasting) server.onclose = this.#service.onChange(() => void server.sendToolListChanged().catch(() => {}));
    return server;
  }

  /** The older generation: the server asks while the call waits. */
  async #callAsking(caller: Caller, call: ServedCall, ctx: ServerContext, server: Server): Promise<CallToolResult> {
    const approve: Approver = async (request, { signal }) =>
      canBeAsked(server.getClientCapabilities())
        ? approvalOf(await ctx.mcpReq.elicitInput(elicitationOf(request), { signal, timeout: MAX_TIMER_MS }))
        : cannotAsk();
    return answer(
      call,
      await this.#service.call(caller, call, { signal: ctx.mcpReq.signal, onEvent: progressTo(ctx), approve }),
    );
  }

  async #callRepeating(
    caller: Caller,
    call: ServedCall,
    ctx: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { signal, envelope, inputResponses, requestState } = ctx.mcpReq;
    const onEvent = progressTo(ctx);
    const capabilities = (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
    if (!canBeAsked(capabilities))
      return answer(call, await this.#service.call(caller, call, { signal, onEvent, approve: cannotAsk }));
    const response = inputResponse(inputResponses, APPROVAL);
    const state = requestState();
    const given =
      response.kind === "elicit" && typeof state === "string" ? { state, approval: approvalOf(response) } : undefined;
    const round = await this.#repeats.round(caller, call, { signal, onEvent, answer: given });
    if ("result" in round) return answer(call, round.result);
    return inputRequired({
      inputRequests: { [APPROVAL]: inputRequired.elicit(elicitationOf(round.question)) },
      requestState: round.state,
    });
  }
}

/** An empty capability means forms. One that names only `url` does not. */
const canBeAsked = ({ elicitation }: ClientCapabilities = {}): boolean =>
  elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);

/** MCP makes an unknown tool a protocol error, and every other failure a result. */
function answer(call: ServedCall, result: Result<ToolOutput>): CallToolResult {
  if (result.ok || result.error.kind !== "unknown-tool") return toCallToolResult(result);
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.error.message, {
    [META.errorKind]: result.error.kind,
    tool: call.name,
  });
}

/** MCP wants progress to rise with every notification, so one that does not is sent as a small step. */
function progressTo({ mcpReq }: ServerContext): EventListener | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = Number.NEGATIVE_INFINITY;
  return (event) => {
    if (event.type !== "progress" || event.parentId !== undefined) return;
    const { total, message, progress = Math.max(last, 0) + 1 } = event;
    last = progress > last ? progress : last + 1e-6;
    const params = {
      progressToken,
      progress: last,
      ...(total !== undefined && { total }),
      ...(message !== undefined && { message }),
    };
    void mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
