import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import pg from 'pg';
import { generate } from 'pgmuid';
import { withMuid } from 'pgmuid/pg';

import { setUp } from './support.js';

const client = await setUp('restore');

test('arrays stay arrays after pg_restore --clean under an open pool', async (t) => {
  const pool = withMuid(new pg.Pool({ max: 1, idleTimeoutMillis: 0 }));
  t.after(() => pool.end());
  await client.query("CREATE TYPE mood AS ENUM ('sixteencharacter')");
  const id = generate();
  const query = `SELECT ARRAY[$1::muid, NULL] AS ids, '{}'::muid[] AS none, '{sixteencharacter}'::mood[] AS moods,
                        pg_backend_pid() AS pid, 'muid'::regtype::oid AS oid`;
  const [before] = (await pool.query(query, [id])).rows;
  assert.deepEqual([before.ids, before.none], [[id, null], []]);

  const input = execFileSync('pg_dump', ['--format=custom']);
  execFileSync('pg_restore', ['--clean', '--no-comments', `--dbname=${process.env.PGDATABASE}`], { input });
  const [after] = (await pool.query(query, [id])).rows;
  assert.notEqual(after.oid, before.oid);
  assert.deepEqual(after, { ...before, oid: after.oid });
});
