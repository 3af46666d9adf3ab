/** New ids, increasing within the process. */
import { encode, joinSlot, LAST_ORDINAL, splitOrdinal } from './codec.js';
import { SLOTS_PER_MS } from './convert.js';

const LAST_WORD = splitOrdinal(LAST_ORDINAL)[0];
const draw = (): bigint => crypto.getRandomValues(new BigUint64Array(1))[0];

/** Makes ids, each above the last, whatever the clock does. */
export class Generator {
  readonly #nodeId: bigint | undefined;
  #latest: Uint16Array;
  #millisecond = 0;

  /** With a nodeId from 0 to 65535, every id carries that number in place of random bits. No two live generators may share one. */
  constructor({ nodeId }: { nodeId?: number } = {}) {
    if (nodeId !== undefined && !(Number.isInteger(nodeId) && nodeId >= 0 && nodeId <= 65535)) {
      throw new RangeError(`nodeId must be an integer from 0 to 65535, not ${nodeId}`);
    }
    this.#nodeId = nodeId === undefined ? undefined : BigInt(nodeId);
    this.#latest = splitOrdinal(this.#nodeId ?? 0n);
  }

  /** Forgets earlier ids, so that the next one follows the clock. For tests. */
  reset(): void {
    this.#latest = splitOrdinal(this.#nodeId ?? 0n);
    this.#millisecond = 0;
  }

  /** A new id. */
  generate(): string {
    const now = Date.now();
    const latest = this.#latest;

    // Within a millisecond, nearly every step changes one word: the discriminator, or a node's nanoseconds.
    const word = this.#nodeId === undefined ? 4 : 3;
    if (now <= this.#millisecond && latest[word] < 0xffff && latest[0] < LAST_WORD) {
      latest[word]++;
    } else {
      this.#latest = splitOrdinal(this.#next(now, joinSlot(latest)));
    }
    return encode(this.#latest);
  }

  #next(now: number, latest: bigint): bigint {
    let ordinal = latest + (this.#nodeId === undefined ? 1n : 65536n);
    if (this.#nodeId === undefined && ordinal % 65536n === 0n) ordinal += draw() % 65536n;
    if (now > this.#millisecond) {
      // The nanoseconds are drawn too, or two processes in one millisecond would differ in 16 bits only.
      const fresh = BigInt(now) * SLOTS_PER_MS + (this.#nodeId ?? draw() % SLOTS_PER_MS);
      if (fresh >> 16n > latest >> 16n) ordinal = fresh;
    }
    if (ordinal > LAST_ORDINAL) throw new RangeError('the clock is past the last muid, in the year 2321');
    this.#millisecond = Math.max(now, this.#millisecond);
    return ordinal;
  }
}

// A process can load both the ES module and the CommonJS build. Two generators would not keep one order.
const SHARED = Symbol.for('pgmuid.generator');
const shared = ((globalThis as { [SHARED]?: Generator })[SHARED] ??= new Generator());

/** A new id, above all that this function has returned in this process or worker. */
export function generate(): string {
  return shared.generate();
}

/** Lets generate() follow the clock again, after a test has set it ahead. */
export function reset(): void {
  shared.reset();
}
