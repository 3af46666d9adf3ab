import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import test from 'node:test';
import { eq, gt, gte, inArray, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { pgTable } from 'drizzle-orm/pg-core';
import { generate, isValid, minAt } from 'pgmuid';
import { muid } from 'pgmuid/drizzle';

import { customers, orders } from './drizzle/schema.js';
import { checkColumns, checkIndexed, run, setUp, TYPO } from './support.js';

const client = await setUp('drizzle');
const dialect = '--dialect=postgresql';
const schema = '--schema=../drizzle/schema.ts';
const url = `--url=${process.env.DATABASE_URL}`;
let statements = 0;
const db = drizzle(client, { logger: { logQuery: () => statements++ } });

test('Drizzle: migrations', async () => {
  run('drizzle-kit', 'generate', dialect, schema, '--name=first');
  await client.query(readFileSync('drizzle/0000_first.sql', 'utf8'));
  await checkColumns(client);
  assert.match(run('drizzle-kit', 'generate', dialect, schema), /No schema changes/);
  assert.match(run('drizzle-kit', 'push', dialect, schema, url, '--verbose'), /No changes detected/);
});

test('Drizzle: pull names the type, but has no column for it', () => {
  run('drizzle-kit', 'pull', dialect, url, '--out=pulled');
  assert.match(readFileSync('pulled/schema.ts', 'utf8'), /failed to parse database type 'muid'\s+id: unknown\(/);
});

test('Drizzle: bulk insert and queries', async () => {
  const [{ id: customerId }] = await db.insert(customers).values({}).returning();
  assert.ok(isValid(customerId));
  const rows = await db.insert(orders).values(Array(2000).fill({ customerId, giftFor: [customerId] })).returning();
  assert.equal(statements, 2);
  assert.deepEqual(rows[0].giftFor, [customerId]);

  const ids = rows.map((row) => row.id);
  for (const [condition, expected] of [
    [eq(orders.id, ids[7]), [ids[7]]],
    [inArray(orders.id, ids.slice(0, 2)), ids.slice(0, 2)],
    [gt(orders.id, ids[100]), ids.slice(101, 106)],
    [gte(orders.id, minAt(new Date(Date.now() - 3600_000))), ids.slice(0, 5)],
  ] as const) {
    const query = db.select().from(orders).where(condition).orderBy(orders.id).limit(5);
    assert.deepEqual((await query).map((row) => row.id), expected);
    await checkIndexed(client, query.toSQL().sql, query.toSQL().params);
  }
});

test('Drizzle: a placeholder takes an id or null', async () => {
  await client.query('CREATE TABLE links (target muid)');
  const links = pgTable('links', { target: muid() });
  const insert = db.insert(links).values({ target: sql.placeholder('target') }).returning().prepare('link');
  for (const target of [generate(), null]) assert.deepEqual(await insert.execute({ target }), [{ target }]);
  await assert.rejects(async () => insert.execute({ target: TYPO }), { name: 'InvalidMuid' });
});

test('Drizzle: a null in an array, and arrays in raw SQL', async () => {
  await client.query('CREATE TABLE lists (ids muid[])');
  const lists = pgTable('lists', { ids: muid().array() });
  const ids = [generate(), null as never];
  assert.deepEqual(await db.insert(lists).values({ ids }).returning(), [{ ids }]);
  assert.deepEqual(await db.select({ ids: sql`ids`.mapWith(lists.ids) }).from(lists), [{ ids }]);
  assert.deepEqual((await db.execute(sql`SELECT ids::text[] FROM lists`)).rows, [{ ids }]);
});

test('Drizzle: a bad id', async () => {
  await assert.rejects(async () => db.select().from(orders).where(eq(orders.id, TYPO)), { name: 'InvalidMuid' });
});

test('Drizzle: a column of one kind', async () => {
  process.env.SEAL_KEYS = '07'.repeat(32);
  const { customer, order } = await import('./public/kinds.js');
  const { orders: table, show } = await import('./public/tables.js');
  const [{ id: customerId }] = await db.insert(customers).values({}).returning();
  const [row] = await db.insert(table).values({ customerId }).returning();
  const shown = show(row);
  assert.deepEqual(await db.select().from(table).where(eq(table.id, order.parse(shown.id))), [row]);
  // @ts-expect-error: a customer's id is not an order's
  assert.deepEqual(await db.select().from(table).where(eq(table.id, customer.parse(shown.customer))), []);
  // @ts-expect-error: a public id is not a plain one
  await assert.rejects(async () => db.select().from(table).where(eq(table.id, shown.id)), { name: 'InvalidMuid' });
});

test("Drizzle: the manual's way to change a column's type", async () => {
  function generateWith(column: string, name: string): string {
    writeFileSync(
      'notes.ts',
      `import { pgTable, text } from 'drizzle-orm/pg-core';
       import { muid } from 'pgmuid/drizzle';
       export const notes = pgTable('notes', { target: ${column}() });`,
    );
    run('drizzle-kit', 'generate', dialect, '--schema=notes.ts', '--out=notes', `--name=${name}`);
    return readFileSync(`notes/${readdirSync('notes').find((file) => file.endsWith(`${name}.sql`))}`, 'utf8');
  }
  const id = generate();
  await client.query(`${generateWith('text', 'text')}; INSERT INTO notes VALUES ('${id}')`);
  const written = generateWith('muid', 'muid');
  await assert.rejects(client.query(written), /schema "undefined" does not exist/);
  await client.query(written.replace('"undefined"."muid"', 'muid USING target::muid'));
  const { rows } = await client.query('SELECT target, pg_typeof(target)::text AS type FROM notes');
  assert.deepEqual(rows, [{ target: id, type: 'muid' }]);
  assert.match(run('drizzle-kit', 'generate', dialect, '--schema=notes.ts', '--out=notes'), /No schema changes/);
});
