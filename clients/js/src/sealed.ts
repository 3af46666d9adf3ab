/** Sealed ids, which hide an id's time and order. They need node:crypto, and a key has no place in a browser. */
import { createCipheriv, createDecipheriv, createHash } from 'node:crypto';
import { types } from 'node:util';

import { CODES, DIGITS, idOfWords, wordsOf } from './codec.js';
import { Kind } from './public.js';

/** ECB on a single block is the bare cipher. */
const CIPHER = 'aes-256-ecb';
const KEY_LENGTH = 32;
const ID_LENGTH = 12;
const BLOCK_LENGTH = 16;
const SEALED_DIGITS = 22;

// A block is worked on as 32-bit limbs. A limb times a group of digits is exact in a double.
const LIMB = 2 ** 32;
const GROUP_DIGITS = 3;
const GROUP = 62 ** GROUP_DIGITS;

// All calls share these, to spare the allocations. No call yields while it uses them.
const limbs = new Uint32Array(BLOCK_LENGTH / 4);
const words = new Uint16Array(ID_LENGTH / 2);
const characters = Array<number>(SEALED_DIGITS).fill(0);
const scratch = Buffer.alloc(BLOCK_LENGTH);

/** An open cipher, which is slow to make and keeps nothing from one block to the next. */
interface BlockCipher {
  update(block: Buffer): Buffer;
}

function encodeBlock(block: Buffer): string {
  for (let i = 0; i < limbs.length; i++) limbs[i] = block.readUInt32BE(4 * i);
  for (let left = SEALED_DIGITS; left > 0; ) {
    let remainder = 0;
    for (let i = 0; i < limbs.length; i++) {
      const dividend = remainder * LIMB + limbs[i];
      limbs[i] = dividend / GROUP;
      remainder = (dividend - limbs[i] * GROUP) | 0;
    }
    for (let n = 0; n < GROUP_DIGITS && left > 0; n++) {
      characters[--left] = CODES[remainder % 62];
      remainder = (remainder / 62) | 0;
    }
  }
  return String.fromCharCode(...characters);
}

/** The block, until the next call into this module; or nothing, if the number is too large for one. */
function decodeBlock(digits: string): Buffer | undefined {
  limbs.fill(0);
  // The first group is the short one.
  for (let end = SEALED_DIGITS % GROUP_DIGITS; end <= SEALED_DIGITS; end += GROUP_DIGITS) {
    const start = Math.max(0, end - GROUP_DIGITS);
    let carry = 0;
    for (let i = start; i < end; i++) carry = carry * 62 + DIGITS[digits.charCodeAt(i)];
    for (let i = limbs.length - 1; i >= 0; i--) {
      const sum = limbs[i] * GROUP + carry;
      carry = Math.floor(sum / LIMB);
      limbs[i] = sum - carry * LIMB;
    }
    if (carry > 0) return undefined;
  }
  for (let i = 0; i < limbs.length; i++) scratch.writeUInt32BE(limbs[i], 4 * i);
  return scratch;
}

function checkKeys(keys: readonly Uint8Array[]): void {
  const invalid = 'invalid key for a sealed id';
  if (!Array.isArray(keys)) throw new TypeError(`${invalid}: Expected an array of keys.`);
  if (keys.length === 0) throw new RangeError(`${invalid}: No key was given.`);
  for (const key of keys) {
    if (!types.isUint8Array(key)) throw new TypeError(`${invalid}: A key is a Buffer or a Uint8Array, not ${typeof key}.`);
    if (key.length !== KEY_LENGTH) {
      throw new RangeError(`${invalid}: The length is ${key.length}, but a key has ${KEY_LENGTH} bytes.`);
    }
  }
}

/** Encrypted ids, such as cus_5nOGgUfkU3hqL5TxFykV2B. Each key is 32 random bytes. The first seals, and all unseal. */
export class Sealed<Prefix extends string = string> extends Kind<Prefix> {
  readonly #tag: number;
  readonly #cipher: BlockCipher;
  readonly #deciphers: BlockCipher[];

  constructor(prefix: Prefix, keys: readonly Uint8Array[]) {
    super(prefix, 'sealed', SEALED_DIGITS);
    checkKeys(keys);
    this.#tag = createHash('sha256').update(prefix).digest().readUInt32BE(0);
    this.#cipher = createCipheriv(CIPHER, keys[0], null).setAutoPadding(false);
    this.#deciphers = keys.map((key) => createDecipheriv(CIPHER, key, null).setAutoPadding(false));
  }

  protected write(id: string): string {
    const plain = wordsOf(id);
    for (let i = 0; i < plain.length; i++) scratch.writeUInt16BE(plain[i], 2 * i);
    scratch.writeUInt32BE(this.#tag, ID_LENGTH);
    return encodeBlock(this.#cipher.update(scratch));
  }

  protected read(digits: string): string {
    const block = decodeBlock(digits);
    const id = block && this.#unseal(block);
    if (!id) throw this.refusal('The seal does not match.');
    return id;
  }

  #unseal(block: Buffer): string | undefined {
    for (const decipher of this.#deciphers) {
      const clear = decipher.update(block);
      if (clear.readUInt32BE(ID_LENGTH) !== this.#tag) continue;
      for (let i = 0; i < words.length; i++) words[i] = clear.readUInt16BE(2 * i);
      const id = idOfWords(words);
      if (id) return id;
    }
    return undefined;
  }
}
