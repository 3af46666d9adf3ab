import assert from 'node:assert/strict';
import test from 'node:test';
import pg from 'pg';
import { generate, maxAt, minAt, timeOf, toBytes, toUuid } from 'pgmuid';
import { register, withMuid } from 'pgmuid/pg';

import { pool } from './pool.js';

const FIRST = '0000000000000Ezx';
const ARRAY = `SELECT ARRAY['${FIRST}'::muid] AS ids`;

test('the server agrees, and arrays are arrays', async (t) => {
  t.after(() => pool.end());
  const { rows } = await pool.query(
    `SELECT id, ARRAY[id, NULL] AS pair, ms, muid_min(ms) AS first, muid_max(ms + '999 us') AS last,
            muid_send(id) AS bytes, muid_to_uuid(id) AS uuid
     FROM (SELECT unnest($1::muid[]) UNION ALL SELECT gen_muid() FROM generate_series(1, 200)) AS ids (id),
          date_trunc('ms', muid_time(id)) AS ms`,
    [Array.from({ length: 200 }, generate)],
  );
  assert.equal(rows.length, 400);
  for (const { id, ...server } of rows) {
    const ms = timeOf(id);
    const bytes = Buffer.from(toBytes(id));
    assert.deepEqual(server, { pair: [id, null], ms, first: minAt(ms), last: maxAt(ms), bytes, uuid: toUuid(id) });
  }
});

test('register serves as onConnect', async (t) => {
  const other = new pg.Pool({ onConnect: register });
  t.after(() => other.end());
  assert.deepEqual((await other.query(ARRAY)).rows, [{ ids: [FIRST] }]);
});

test('a pool works before the type is there, and learns of it afterwards', async (t) => {
  const early = withMuid(new pg.Pool({ max: 1, options: '-c search_path=pg_catalog' }));
  t.after(() => early.end());
  const client = await early.connect();
  await client.query('SET search_path = public, muid');
  client.release();
  assert.deepEqual((await early.query(ARRAY)).rows, [{ ids: [FIRST] }]);
});

test('a pool reports a failure to connect', async () => {
  await assert.rejects(withMuid(new pg.Pool({ database: 'missing' })).query(ARRAY), { code: '3D000' });
});

test('a client that fails to register does not stay checked out', async (t) => {
  const single = withMuid(new pg.Pool({ max: 1 }));
  t.after(() => single.end());
  single.once('connect', (client) => t.mock.method(client, 'query', () => Promise.reject(new Error('lost'))));
  await assert.rejects(single.query(ARRAY), /lost/);
  assert.deepEqual((await single.query(ARRAY)).rows, [{ ids: [FIRST] }]);
});
