import assert from 'node:assert/strict';
import test, { after } from 'node:test';
import { isValid, minAt } from 'pgmuid';
import { In, MoreThan, MoreThanOrEqual } from 'typeorm';

import { checkColumns, checkIndexed, run, setUp, TYPO } from './support.js';

const client = await setUp('typeorm');
const { default: source, Customer, Order } = await import('./typeorm/source.js');
const cli = (...args: string[]) => run('typeorm', ...args, '--dataSource=../dist/typeorm/source.js');
await source.initialize();
after(() => source.destroy());

test('TypeORM: migrations', async () => {
  assert.match(cli('migration:generate', 'migrations/first', '--outputJs', '--esm'), /generated successfully/);
  assert.match(cli('migration:run'), /executed successfully/);
  await checkColumns(client);
  assert.match(cli('migration:generate', 'migrations/second'), /No changes in database schema/);
});

test('TypeORM: introspection', async () => {
  const runner = source.createQueryRunner();
  const table = await runner.getTable('orders');
  await runner.release();
  assert.deepEqual(table?.columns.map((column) => column.type), ['muid', 'muid', 'muid']);
});

test('TypeORM: bulk insert and queries', async (t) => {
  const customer = await source.manager.save(new Customer());
  assert.ok(isValid(customer.id));
  const orders = Array.from({ length: 2000 }, () => Object.assign(new Order(), { customer, giftFor: [customer.id, null] }));
  const log = t.mock.method(source.logger, 'logQuery');
  await source.manager.save(orders);
  assert.equal(log.mock.calls.filter((call) => call.arguments[0].startsWith('INSERT')).length, 1);

  const ids = orders.map((order) => order.id);
  const found = await source.manager.findOne(Order, { where: { id: ids[0] }, relations: { customer: true } });
  assert.deepEqual([found?.customer.id, found?.giftFor], [customer.id, [customer.id, null]]);
  for (const [id, expected] of [
    [ids[7], [ids[7]]],
    [In(ids.slice(0, 2)), ids.slice(0, 2)],
    [MoreThan(ids[100]), ids.slice(101, 106)],
    [MoreThanOrEqual(minAt(new Date(Date.now() - 3600_000))), ids.slice(0, 5)],
  ] as const) {
    const query = source.manager.createQueryBuilder(Order, 'o').where({ id }).orderBy('o.id').limit(5);
    assert.deepEqual((await query.getMany()).map((order) => order.id), expected);
    await checkIndexed(client, ...query.getQueryAndParameters());
  }
});

test('TypeORM: an array in raw SQL needs a cast', async () => {
  const id = minAt(new Date());
  const rows = await source.query('SELECT $1::muid[] AS plain, $1::muid[]::text[] AS as_text', [[id]]);
  assert.deepEqual(rows, [{ plain: `{${id}}`, as_text: [id] }]);
});

test('TypeORM: a bad id', async () => {
  await assert.rejects(source.manager.findOneBy(Order, { id: TYPO }), { name: 'InvalidMuid' });
  await assert.rejects(source.manager.findBy(Order, { id: In([TYPO]) }), { name: 'InvalidMuid' });
});

test('TypeORM: save() takes SQL for an id, in a new row and in a stored one', async () => {
  const customer = await source.manager.save(new Customer());
  const order = await source.manager.save(Object.assign(new Order(), { customer, giftFor: () => 'ARRAY[gen_muid()]' }));
  const stored = async () => (await source.manager.findOneByOrFail(Order, { id: order.id })).giftFor?.[0];
  const first = await stored();
  await source.manager.save(Order, { id: order.id, giftFor: (() => 'ARRAY[gen_muid()]') as never });
  const second = await stored();
  assert.ok(isValid(first) && isValid(second));
  assert.notEqual(second, first);
});
