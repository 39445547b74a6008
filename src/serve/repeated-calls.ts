// Approval in MCP's newer generation, where a server cannot ask: it answers `input_required`, and the client repeats the call.
import { randomUUID } from "node:crypto";
import type { ToolOutput } from "../core/content.ts";
import { fail, type Result } from "../core/result.ts";
import type { Approval, ApprovalRequest, EventListener } from "../router/types.ts";
import type { Caller, ServedCall, Service } from "./service.ts";

/** How one round ends: with the result, or with a question and the state that the repeat must bring back. */
export type Round =
  { readonly result: Result<ToolOutput> } | { readonly question: ApprovalRequest; readonly state: string };

export interface RoundInput {
  readonly signal: AbortSignal;
  readonly onEvent?: EventListener | undefined;
  /** Set on a repeat. */
  readonly answer?: { readonly state: string; readonly approval: Approval } | undefined;
}

/** How long a call that has already begun waits for its repeat. It keeps its turn meanwhile. */
const PARKED_MS = 5 * 60_000;

const BEFORE = "before:";
const PARKED = "parked:";

/** A call that is running, and the request that is now waiting for its next step. */
interface Flight {
  readonly controller: AbortController;
  round: { readonly input: RoundInput; readonly end: (round: Round) => void } | undefined;
  /** Set if the call ended while no request was waiting. */
  result?: Result<ToolOutput>;
}

interface Parked {
  readonly caller: string;
  readonly flight: Flight;
  readonly answer: (approval: Approval) => void;
  readonly timer: NodeJS.Timeout;
}

/**
 * A question that comes before any effect leaves nothing behind: its digest travels in the state, so any replica can
 * take the repeat. A question from a call that has begun parks that call, and the repeat resumes it. Nothing runs twice.
 */
export class RepeatedCalls {
  readonly #service: Service;
  readonly #parked = new Map<string, Parked>();

  constructor(service: Service) {
    this.#service = service;
  }

  round(caller: Caller, call: ServedCall, input: RoundInput): Promise<Round> {
    const { answer } = input;
    if (answer?.state.startsWith(PARKED)) return this.#resume(caller, answer.state, answer.approval, input);
    const flight: Flight = { controller: new AbortController(), round: undefined };
    const ended = attend(flight, input);
    const id = `call_${randomUUID()}`;
    // A nested call may ask while another's question is out. Each waits for a round of its own.
    let queue: Promise<unknown> = Promise.resolve();
    const approve = (request: ApprovalRequest): Promise<Approval> => {
      const asked = queue.then(() => this.#ask(caller, call, flight, request));
      queue = asked;
      return asked;
    };
    const decisions = answer && [{ callId: id, digest: answer.state.slice(BEFORE.length), ...answer.approval }];
    const onEvent: EventListener | undefined = input.onEvent && ((event) => flight.round?.input.onEvent?.(event));
    void this.#service
      .call(caller, { ...call, id }, { signal: flight.controller.signal, approve, decisions, onEvent })
      .then((result) => {
        flight.result = result;
        flight.round?.end({ result });
      });
    return ended;
  }

  async #ask(caller: Caller, call: ServedCall, flight: Flight, question: ApprovalRequest): Promise<Approval> {
    const first = question.parentId === undefined ? await this.#service.review(caller, call) : undefined;
    const { round, controller } = flight;
    if (!round || controller.signal.aborted) return { decision: "deny" };
    if (first?.digest === question.digest) {
      round.end({ question, state: BEFORE + question.digest });
      controller.abort();
      return { decision: "deny" };
    }
    const state = PARKED + randomUUID();
    return new Promise((answer) => {
      const timer = setTimeout(() => {
        this.#parked.delete(state);
        controller.abort();
      }, PARKED_MS).unref();
      this.#parked.set(state, { caller: caller.id, flight, answer, timer });
      round.end({ question, state });
    });
  }

  async #resume(caller: Caller, state: string, approval: Approval, input: RoundInput): Promise<Round> {
    const parked = this.#parked.get(state);
    if (parked?.caller !== caller.id) {
      const why = "its time ran out, or it is waiting on another replica";
      return {
        result: fail(
          "cancelled",
          `No call waits for this answer here: ${why}. Check its effects before you call again.`,
        ),
      };
    }
    this.#parked.delete(state);
    clearTimeout(parked.timer);
    if (parked.flight.result) return { result: parked.flight.result };
    const ended = attend(parked.flight, input);
    parked.answer(approval);
    return ended;
  }
}

/** Makes this request the one that waits for the flight. Cancelling it cancels the call. */
function attend(flight: Flight, input: RoundInput): Promise<Round> {
  const abort = (): void => flight.controller.abort();
  if (input.signal.aborted) abort();
  input.signal.addEventListener("abort", abort, { once: true });
  return new Promise((resolve) => {
    const end = (round: Round): void => {
      input.signal.removeEventListener("abort", abort);
      flight.round = undefined;
      resolve(round);
    };
    flight.round = { input, end };
  });
}
