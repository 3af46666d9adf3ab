import assert from 'node:assert/strict';
import test from 'node:test';
import { generate, maxAt, minAt, timeOf, toBytes, toUuid } from 'pgmuid';

import { pool } from './pool.js';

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
