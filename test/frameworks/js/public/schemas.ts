import { parsedIdSchema, publicIdSchema } from 'pgmuid/zod';
import { z } from 'zod';

import { article, customer, order } from './kinds.js';

export const request = z.object({ customer: parsedIdSchema(customer), articles: z.array(parsedIdSchema(article)) });
export const response = z.object({ id: publicIdSchema(order) });

export const requestJsonSchema = z.toJSONSchema(request, { io: 'input' });
export const responseJsonSchema = z.toJSONSchema(response);
