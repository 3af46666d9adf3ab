import { pgTable } from 'drizzle-orm/pg-core';
import { generate } from 'pgmuid';
import { muidOf } from 'pgmuid/drizzle';

import { customer, order } from './kinds.js';

export const orders = pgTable('orders', {
  id: muidOf(order)('id').primaryKey().$defaultFn(generate),
  customerId: muidOf(customer)('customer_id').notNull(),
});

export function show(row: typeof orders.$inferSelect) {
  // @ts-expect-error: a customer's id is not an order's
  order.format(row.customerId);
  return { id: order.format(row.id), customer: customer.format(row.customerId) };
}
