import { createInsertSchema } from 'drizzle-zod';
import { muidSchema } from 'pgmuid/zod';
import { z } from 'zod';

import { orders } from './schema.js';

export const newOrder = createInsertSchema(orders, {
  id: () => muidSchema,
  customerId: () => muidSchema,
  giftFor: () => z.array(muidSchema),
});

export const jsonSchema = z.toJSONSchema(newOrder);
