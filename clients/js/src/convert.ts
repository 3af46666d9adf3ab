/** Between ids and times, and between ids and UUIDs. */
import { fromOrdinal, InvalidMuid, LAST_ORDINAL, toOrdinal } from './codec.js';

export const SLOTS_PER_MS = 65_536_000_000n;
const RAND_B_VALUES = 16_000_000n;

/** An id's time, truncated to milliseconds. */
export function timeOf(id: string): Date {
  return new Date(Number(toOrdinal(id) / SLOTS_PER_MS));
}

function at(time: Date, offset: bigint): string {
  if (Number.isNaN(time.getTime())) throw new RangeError('the date is invalid');
  const ordinal = BigInt(time.getTime()) * SLOTS_PER_MS + offset;
  return fromOrdinal(ordinal < 0n ? 0n : ordinal > LAST_ORDINAL ? LAST_ORDINAL : ordinal);
}

/** The first id of a millisecond; outside 1970 to 2321, the nearest id. */
export function minAt(time: Date): string {
  return at(time, 0n);
}

/** The last id of a millisecond; outside 1970 to 2321, the nearest id. */
export function maxAt(time: Date): string {
  return at(time, SLOTS_PER_MS - 1n);
}

/** A version 7 UUID with the id's order, which fromUuid turns back. */
export function toUuid(id: string): string {
  const ordinal = toOrdinal(id);
  const rest = ordinal % SLOTS_PER_MS;
  const bits = ((ordinal / SLOTS_PER_MS) << 80n) | (7n << 76n) | ((rest / RAND_B_VALUES) << 64n) | (2n << 62n);
  const hex = (bits | (rest % RAND_B_VALUES)).toString(16).padStart(32, '0');
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The id that a UUID was made from. Throws InvalidMuid for any other UUID. */
export function fromUuid(uuid: string): string {
  const refuse = (cause: string) =>
    new InvalidMuid(`cannot convert ${JSON.stringify(uuid.slice(0, 64))} to a muid: ${cause}`);
  if (!/^[\da-f]{8}(-?[\da-f]{4}){4}[\da-f]{8}$/i.test(uuid)) throw refuse('It is not a UUID.');
  const bits = BigInt(`0x${uuid.replaceAll('-', '')}`);
  const field = (shift: bigint, width: number) => BigInt.asUintN(width, bits >> shift);
  const ordinal = field(80n, 48) * SLOTS_PER_MS + field(64n, 12) * RAND_B_VALUES + field(0n, 62);
  if (field(62n, 2) !== 2n) throw refuse('Its variant is not that of RFC 9562.');
  if (field(76n, 4) !== 7n) throw refuse(`It has version ${field(76n, 4)}, not 7.`);
  if (field(0n, 62) >= RAND_B_VALUES) throw refuse('It was not made from a muid, and has more bits than one can keep.');
  if (ordinal > LAST_ORDINAL) throw refuse('Its time is above the range of muid.');
  return fromOrdinal(ordinal);
}
