/** Kinds of public id, and the prefixed form. No message repeats the input, which may be a plain id. */
import { InvalidMuid, isValid, parse } from './codec.js';

const PREFIX = /^[a-z]([a-z_]{0,61}[a-z])?$/;

/** The longest prefix, its underscore, and the digits of a sealed id. */
const MAX_LENGTH = 63 + 1 + 22;

/** Exists only for the compiler. It is no symbol, so that the ES module's types fit the CommonJS build's. */
interface Brand<Prefix, Form> {
  readonly __muid: { prefix: Prefix; form: Form };
}

/** A plain id that is known to be of one kind. */
export type Id<Prefix extends string> = string & Brand<Prefix, 'plain'>;

/** A prefixed or sealed id of one kind. As a template literal, it would pass for an IdInput in any union, such as Drizzle's. */
export type PublicId<Prefix extends string> = string & Brand<Prefix, 'public'>;

/** Any string, such as a driver gives, but for a public id or an id of another kind. */
export type IdInput<Prefix extends string> = string & Partial<Brand<Prefix, 'plain'>>;

/** How the ids of one kind of thing, such as customers, are written in public. */
export abstract class Kind<Prefix extends string = string> {
  readonly prefix: Prefix;
  /** The form of these ids. Its `source` is what JSON Schema takes. */
  readonly pattern: RegExp;
  readonly #form: string;
  readonly #digits: number;

  protected constructor(prefix: Prefix, form: string, digits: number) {
    if (typeof prefix !== 'string' || !PREFIX.test(prefix)) {
      throw new RangeError(
        'invalid prefix for a public id: A prefix has 1 to 63 characters of a-z and _, and begins and ends with a letter.',
      );
    }
    this.prefix = prefix;
    this.pattern = new RegExp(`^${prefix}_[0-9A-Za-z]{${digits}}$`);
    this.#form = form;
    this.#digits = digits;
  }

  /** The digits that stand for a plain id. */
  protected abstract write(id: string): string;

  /** The plain id that digits of the right form stand for. Throws if there is none. */
  protected abstract read(digits: string): string;

  protected refusal(cause: string): InvalidMuid {
    return new InvalidMuid(`invalid ${this.#form} id: ${cause}`);
  }

  /** A plain id's public form. */
  format(id: IdInput<Prefix>): PublicId<Prefix> {
    return `${this.prefix}_${this.write(id)}` as PublicId<Prefix>;
  }

  /** A public id's plain id. Throws InvalidMuid for anything else. */
  parse(text: unknown): Id<Prefix> {
    if (typeof text !== 'string') {
      throw this.refusal(`Expected a string with the prefix "${this.prefix}", not ${text === null ? 'null' : typeof text}.`);
    }
    if (this.pattern.test(text)) return this.read(text.slice(-this.#digits)) as Id<Prefix>;
    const head = text.slice(0, MAX_LENGTH + 1);
    if (!head.startsWith(this.prefix) || head.lastIndexOf('_') !== this.prefix.length) {
      throw this.refusal(`The prefix must be "${this.prefix}".`);
    }
    throw this.refusal(`The form must be "${this.prefix}_" and ${this.#digits} characters of 0-9, A-Z and a-z.`);
  }

  /** Whether a value is a public id of this kind. */
  isValid(text: unknown): text is PublicId<Prefix> {
    try {
      this.parse(text);
      return true;
    } catch (error) {
      if (error instanceof InvalidMuid) return false;
      throw error;
    }
  }
}

/** Ids that say what they are, such as cus_A2kXZ3W14Yc8Pl20. */
export class Prefixed<Prefix extends string = string> extends Kind<Prefix> {
  constructor(prefix: Prefix) {
    super(prefix, 'prefixed', 16);
  }

  protected write(id: string): string {
    return parse(id);
  }

  protected read(digits: string): string {
    if (!isValid(digits)) throw this.refusal('The checksum does not match.');
    return digits;
  }
}
