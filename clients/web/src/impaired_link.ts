import { ReckonError } from './error.js';
import type { Impairment } from './types.js';

const MAX_DELAY_MS = 10_000;
const MAX_WAITING = 1024;

/** A copy that cannot change. Throws if a value is out of range. */
export function checkedImpairment({ lagMs, jitterMs, loss }: Impairment): Impairment {
  const within = (name: string, value: number, max: number) => {
    if (Number.isFinite(value) && value >= 0 && value <= max) return value;
    throw new ReckonError(`${name} must be from 0 to ${max}, not ${value}.`);
  };
  return Object.freeze({
    lagMs: within('lagMs', lagMs, MAX_DELAY_MS),
    jitterMs: within('jitterMs', jitterMs, MAX_DELAY_MS),
    loss: within('loss', loss, 1),
  });
}

/** One direction of an impaired link. Times are milliseconds. */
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
