// What the tests of the frameworks share.  Each gets a database of its own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { after } from 'node:test';
import pg from 'pg';

export const TYPO = 'A2kXZ3W14Yc8PI20';

// Copies the database of PGDATABASE, and moves there and into an empty folder.
export async function setUp(name: string): Promise<pg.Client> {
  const database = `${process.env.PGDATABASE}_${name}`;
  const admin = new pg.Client();
  await admin.connect();
  await admin.query(`DROP DATABASE IF EXISTS ${database}`);
  await admin.query(`CREATE DATABASE ${database} TEMPLATE ${process.env.PGDATABASE}`);
  await admin.query(`ALTER DATABASE ${database} SET search_path = public, muid`);
  await admin.end();
  process.env.PGDATABASE = database;
  process.env.DATABASE_URL = process.env.DATABASE_URL?.replace(/\w+$/, database);
  mkdirSync(database);
  process.chdir(database);

  const client = new pg.Client();
  await client.connect();
  after(() => client.end());
  return client;
}

// Runs a program of the installed packages, and returns what it prints.
export function run(program: string, ...args: string[]): string {
  const { stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', timeout: 120_000 });
  assert.ifError(error);
  return stdout + stderr;
}

export async function checkColumns(client: pg.Client): Promise<void> {
  const { rows } = await client.query(`SELECT attname || ' ' || atttypid::regtype AS c FROM pg_attribute
                                       WHERE attrelid = 'orders'::regclass AND attnum > 0 ORDER BY attname`);
  assert.deepEqual(rows.map((row) => row.c), ['customer_id muid', 'gift_for muid[]', 'id muid']);
}

export async function checkIndexed(client: pg.Client, query: string, values: unknown[]): Promise<void> {
  await client.query('ANALYZE orders');
  assert.match(JSON.stringify((await client.query(`EXPLAIN ${query}`, values)).rows), /Index Cond/);
}
