import type { ServeLimits } from "./limits.ts";

/** Writes one piece, and calls `taken` once it has left this process or never will. */
export type Write = (taken: () => void) => void;

/** Counts what a reader has not yet taken. A tool's events cannot be paused, so a reader that lags is dropped. */
export class Backlog {
  readonly #limits: Pick<ServeLimits, "unsentBytes" | "stallMs">;
  readonly #drop: () => void;
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(limits: Pick<ServeLimits, "unsentBytes" | "stallMs">, drop: () => void) {
    this.#limits = limits;
    this.#drop = drop;
  }

  /** Only what came before counts against a piece, so that an answer of any size can be sent. */
  send(bytes: number, write: Write): void {
    if (this.#closed) return;
    if (this.#bytes > this.#limits.unsentBytes) {
      this.#giveUp();
      return;
    }
    this.#bytes += bytes;
    const { stallMs } = this.#limits;
    if (Number.isFinite(stallMs)) this.#timer ??= setTimeout(() => this.#giveUp(), stallMs).unref();
    write(() => {
      this.#bytes -= bytes;
      if (this.#bytes > 0) this.#timer?.refresh();
      else this.#stopTimer();
    });
  }

  close(): void {
    this.#closed = true;
    this.#stopTimer();
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #giveUp(): void {
    this.close();
    this.#drop();
  }
}
