/** muid for zod 3 and 4. */
import { z } from 'zod';

import { parse } from './codec.js';
import type { Id, Kind, PublicId } from './public.js';

/** The form of an id, which is what JSON Schema can say of it. */
const PATTERN = /^[0-9A-Za-z]{16}$/;

/**
 * A string with this pattern, which `check` does not throw for.
 * Each refusal is final, since zod 4.0.0 to 4.0.6 would otherwise go on to a transform.
 */
function checked(pattern: RegExp, message: string, check: (text: string) => unknown): z.ZodString {
  return z
    .string()
    .regex(pattern, { message, abort: true })
    .superRefine((text, context) => {
      if (!pattern.test(text)) return; // reported already
      try {
        check(text);
      } catch (error) {
        context.addIssue({ code: 'custom', message: (error as Error).message, fatal: true });
      }
    });
}

/** A string that must be an id. */
export const muidSchema: z.ZodString = checked(
  PATTERN,
  'invalid muid: A muid has exactly 16 characters, of 0-9, A-Z and a-z.',
  parse,
);

/** A public id of this kind, which stays as it is. It is for responses, and for clients. */
export function publicIdSchema<Prefix extends string>(kind: Kind<Prefix>): z.ZodType<PublicId<Prefix>> {
  const message = `invalid public id: The prefix must be "${kind.prefix}", and the form ${kind.pattern.source}.`;
  return checked(kind.pattern, message, (text) => kind.parse(text)) as unknown as z.ZodType<PublicId<Prefix>>;
}

/** A public id of this kind, which is turned into the plain id. It is for requests. */
export function parsedIdSchema<Prefix extends string>(kind: Kind<Prefix>): z.ZodType<Id<Prefix>> {
  return publicIdSchema(kind).transform((text) => kind.parse(text));
}
