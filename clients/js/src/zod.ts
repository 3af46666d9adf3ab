/** muid for zod 3 and 4. */
import { z } from 'zod';

import { parse } from './codec.js';

/** The form of an id, which is what JSON Schema can say of it. */
const PATTERN = /^[0-9A-Za-z]{16}$/;

function checkChecksum(text: string, context: z.RefinementCtx): void {
  if (!PATTERN.test(text)) return; // reported already
  try {
    parse(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: (error as Error).message });
  }
}

/** A string that must be an id. */
export const muidSchema: z.ZodString = z
  .string()
  .regex(PATTERN, { message: 'invalid muid: A muid has exactly 16 characters, of 0-9, A-Z and a-z.' })
  .superRefine(checkChecksum);
