/** The things that a listener has open, so that it can wait for them when it stops. */
export class OpenSet<T> implements Iterable<T> {
  readonly #items = new Set<T>();
  #onEmpty: (() => void) | undefined;

  add(item: T): void {
    this.#items.add(item);
  }

  delete(item: T): void {
    this.#items.delete(item);
    if (this.#items.size === 0) this.#onEmpty?.();
  }

  [Symbol.iterator](): Iterator<T> {
    return this.#items.values();
  }

  /** Resolves once none is left, or after `ms`. One waiter at a time. */
  async emptied(ms: number): Promise<void> {
    if (this.#items.size === 0) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
  }
}
