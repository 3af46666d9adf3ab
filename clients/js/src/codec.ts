/**
 * Between an id's text, its bytes and its ordinal, which is the id without its
 * checksum: nanoseconds * 65536 + discriminator.
 *
 * BigInt is slow, so an id is worked on as six 16-bit words, the highest first.
 */

const ALPHABET = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
export const CODES = Uint8Array.from(ALPHABET, (character) => character.charCodeAt(0));
export const DIGITS = Int8Array.from({ length: 128 }, (_, code) => CODES.indexOf(code));
const GROUP = 62 ** 4;
export const LAST_ORDINAL = 31n ** 16n - 1n;
const LAST_FIRST_WORD = Number(LAST_ORDINAL >> 64n);

const scratch = new Uint16Array(6);
const characters = Array<number>(16).fill(0);

const SHAPES: [RegExp, string][] = [
  [/^\uFEFF/, 'The text begins with a byte-order mark.'],
  [/^[ \t-\r]/, 'The text begins with whitespace.'],
  [/^.{65}/s, 'The length is over 64, but a muid has 16 characters.'],
  [/[ \t-\r]$/, 'The text ends with whitespace.'],
  [/^[\da-f]{8}(-?[\da-f]{4}){4}[\da-f]{8}$/i, 'The text looks like a UUID.'],
  [/^(\d{4}-\d\d-\d\d|\d\d[./]\d\d[./]\d{4})/, 'The text looks like a time.'],
  [/^\\x/, 'The text looks like bytea.'],
];

const INVALID_MUID = Symbol.for('pgmuid.InvalidMuid');

/** A value is not an id. The message names the cause. */
export class InvalidMuid extends Error {
  override name = 'InvalidMuid';

  // The ES module and the CommonJS build each have this class, and must know each other's errors.
  static {
    Object.defineProperty(this.prototype, INVALID_MUID, { value: true });
    Object.defineProperty(this, Symbol.hasInstance, {
      value(this: object, value: unknown): boolean {
        if (this === InvalidMuid) return INVALID_MUID in Object(value);
        return Function.prototype[Symbol.hasInstance].call(this, value); // a subclass
      },
    });
  }
}

function explain(text: string): string {
  const shape = SHAPES.find(([pattern]) => pattern.test(text));
  const bad = /[^0-9A-Za-z]/u.exec(text);
  if (shape) return shape[1];
  if (bad) {
    const kind = bad[0] > '\x7f' ? 'non-ASCII ' : '';
    return `The ${kind}character ${JSON.stringify(bad[0])} at position ${bad.index + 1} is not one of 0-9, A-Z and a-z.`;
  }
  if (text.length !== 16) return `The length is ${text.length}, but a muid has 16 characters.`;
  if (/[a-z]/.test(text) === /[A-Z]/.test(text)) return 'The checksum does not match.';
  const letters = /[a-z]/.test(text) ? 'lower' : 'upper';
  return `The checksum does not match. All letters are in ${letters} case, but a muid is case-sensitive.`;
}

/** CRC-16/CCITT-FALSE of the first five words. Its polynomial is x^16 + x^12 + x^5 + 1. */
function checksum(words: Uint16Array): number {
  let crc = 0xffff;
  for (let i = 0; i < 5; i++) {
    let quotient = crc ^ words[i];
    quotient ^= (quotient >> 4) ^ (quotient >> 11);
    quotient ^= quotient >> 8;
    crc = (quotient ^ (quotient << 5) ^ (quotient << 12)) & 0xffff;
  }
  return crc;
}

/** The id whose ordinal is in these five words. */
export function encode(ordinal: Uint16Array): string {
  for (let i = 0; i < 5; i++) scratch[i] = ordinal[i];
  scratch[5] = checksum(scratch);
  for (let end = 16; end > 0; end -= 4) {
    let rest = 0;
    for (let i = 0; i < 6; i++) {
      const part = rest * 65536 + scratch[i];
      const quotient = Math.floor(part / GROUP);
      scratch[i] = quotient;
      rest = (part - quotient * GROUP) | 0;
    }
    for (let i = 1; i <= 4; i++, rest = (rest / 62) | 0) characters[end - i] = CODES[rest % 62];
  }
  return String.fromCharCode(...characters);
}

/** Whether a value is an id. Nothing is trimmed, and case matters. */
export function isValid(text: unknown): boolean {
  if (typeof text !== 'string' || text.length !== 16) return false;
  scratch.fill(0);
  for (let start = 0; start < 16; start += 4) {
    let carry = 0;
    for (let i = start; i < start + 4; i++) {
      const digit = DIGITS[text.charCodeAt(i)] ?? -1;
      if (digit < 0) return false;
      carry = carry * 62 + digit;
    }
    for (let i = 5; i >= 0; i--) {
      const part = scratch[i] * GROUP + carry;
      carry = Math.floor(part / 65536);
      scratch[i] = part - carry * 65536;
    }
  }
  return checksum(scratch) === scratch[5];
}

/** Returns the text if it is an id, or else throws InvalidMuid. */
export function parse(text: unknown): string {
  if (typeof text !== 'string') {
    throw new InvalidMuid(`invalid muid: expected a string, not ${text === null ? 'null' : typeof text}`);
  }
  if (isValid(text)) return text;
  const more = text.length > 64 ? '...' : '';
  throw new InvalidMuid(`invalid muid ${JSON.stringify(text.slice(0, 64))}${more}: ${explain(text.slice(0, 65))}`);
}

/** An id's words, until the next call into this module. */
export function wordsOf(id: string): Uint16Array {
  parse(id);
  return scratch;
}

export function joinSlot(words: Uint16Array): bigint {
  return words.subarray(0, 5).reduce((ordinal, word) => (ordinal << 16n) | BigInt(word), 0n);
}

export function splitOrdinal(ordinal: bigint): Uint16Array {
  return Uint16Array.from([64n, 48n, 32n, 16n, 0n], (shift) => Number((ordinal >> shift) & 0xffffn));
}

/** The id that has these six words, if there is one. */
export function idOfWords(words: Uint16Array): string | undefined {
  const isInRange = words[0] < LAST_FIRST_WORD || joinSlot(words) <= LAST_ORDINAL;
  return isInRange && checksum(words) === words[5] ? encode(words) : undefined;
}

export const toOrdinal = (id: string): bigint => joinSlot(wordsOf(id));
export const fromOrdinal = (ordinal: bigint): string => encode(splitOrdinal(ordinal));

/** An id's 12 bytes. */
export function toBytes(id: string): Uint8Array {
  const words = wordsOf(id);
  return Uint8Array.from({ length: 12 }, (_, i) => words[i >> 1] >> (i % 2 ? 0 : 8));
}

/** The id that has these 12 bytes. Throws InvalidMuid if there is none. */
export function fromBytes(bytes: Uint8Array): string {
  const refuse = (cause: string) => new InvalidMuid(`invalid bytes for a muid: ${cause}`);
  if (bytes.length !== 12) throw refuse(`The length is ${bytes.length}, but a muid has 12 bytes.`);
  const words = Uint16Array.from({ length: 6 }, (_, i) => (bytes[2 * i] << 8) | bytes[2 * i + 1]);
  if (joinSlot(words) > LAST_ORDINAL) throw refuse('The value is above the range of muid.');
  if (checksum(words) !== words[5]) throw refuse('The checksum does not match.');
  return encode(words);
}
