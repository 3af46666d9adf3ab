import assert from 'node:assert/strict';
import test, { after } from 'node:test';
import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/pglite';
import { generate, isValid, timeOf, toUuid } from 'pgmuid';

import { customers, orders } from '../drizzle/schema.js';
import { openDatabase } from './database.js';
import { TYPO } from '../support.js';

const pglite = await openDatabase();
after(() => pglite.close());

async function newId(): Promise<string> {
  return (await pglite.query<{ id: string }>('SELECT gen_muid() AS id')).rows[0].id;
}

test('PGlite: ids are valid and increase', async () => {
  const { rows } = await pglite.query<{ id: string }>('SELECT gen_muid() AS id FROM generate_series(1, 500)');
  const ids = rows.map((row) => row.id);
  assert.ok(ids.every(isValid));
  assert.deepEqual(ids, [...new Set(ids)].sort());
});

test('PGlite: arrays, conversions and a bad id', async () => {
  const id = generate();
  const { rows } = await pglite.query('SELECT $1::muid[] AS ids, muid_to_uuid($2) AS uuid', [[id], id]);
  assert.deepEqual(rows, [{ ids: [id], uuid: toUuid(id) }]);
  await assert.rejects(pglite.query('SELECT $1::muid', [TYPO]), { code: '22P02' });
});

test("PGlite: Drizzle's schema works unchanged", async () => {
  await pglite.exec(`CREATE TABLE customers (id muid PRIMARY KEY DEFAULT gen_muid());
                     CREATE TABLE orders (id muid PRIMARY KEY, customer_id muid REFERENCES customers, gift_for muid[])`);
  const db = drizzle(pglite);
  const [{ id: customerId }] = await db.insert(customers).values({}).returning();
  await db.insert(orders).values({ customerId, giftFor: [customerId] });
  const [order] = await db.select().from(orders).where(eq(orders.customerId, customerId));
  assert.deepEqual(order.giftFor, [customerId]);
});

test('PGlite: its generator follows a fake clock, and can be reset', async (t) => {
  const clock = t.mock.method(Date, 'now', () => Date.UTC(2100, 0, 2));
  await newId();
  clock.mock.restore();
  assert.equal(timeOf(await newId()).getUTCFullYear(), 2100);
  await pglite.exec('SELECT muid_generator_reset()');
  assert.ok(timeOf(await newId()).getUTCFullYear() < 2100);
});
