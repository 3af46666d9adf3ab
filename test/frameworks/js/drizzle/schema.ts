import { pgTable } from 'drizzle-orm/pg-core';
import { generate } from 'pgmuid';
import { genMuid, muid } from 'pgmuid/drizzle';

export const customers = pgTable('customers', {
  id: muid().primaryKey().default(genMuid), // made by the database
});

export const orders = pgTable('orders', {
  id: muid().primaryKey().$defaultFn(generate), // made in the application
  customerId: muid('customer_id').notNull().references(() => customers.id),
  giftFor: muid('gift_for').array(),
});
