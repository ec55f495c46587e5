/** A worse link than the real one, to see how a game holds up. */
export interface Impairment {
  /** Added to the round trip, half each way. */
  readonly lagMs: number;
  /** Each datagram's delay varies by up to this much either way. None overtakes another. */
  readonly jitterMs: number;
  /** The share of datagrams lost, each way. */
  readonly loss: number;
}

const MAX_WAITING = 1024;

/** One direction of such a link. Times are milliseconds. */
export class ImpairedLink<Item> {
  readonly #waiting: { readonly due: number; readonly item: Item }[] = [];

  constructor(private readonly random: () => number = Math.random) {}

  put(item: Item, now: number, { lagMs, jitterMs, loss }: Impairment): void {
    if (this.random() < loss || this.#waiting.length >= MAX_WAITING) return;
    const delay = Math.max(0, lagMs / 2 + jitterMs * (2 * this.random() - 1));
    this.#waiting.push({ due: Math.max(now + delay, this.#waiting.at(-1)?.due ?? 0), item });
  }

  /** Infinity if nothing waits. */
  get nextDue(): number {
    return this.#waiting[0]?.due ?? Infinity;
  }

  /** Removes what is due by `now`. */
  take(now: number): { readonly due: number; readonly item: Item }[] {
    const later = this.#waiting.findIndex(({ due }) => due > now);
    return this.#waiting.splice(0, later < 0 ? this.#waiting.length : later);
  }
}
