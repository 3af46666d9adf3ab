import { readFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';

export async function openDatabase(): Promise<PGlite> {
  const db = new PGlite();
  await db.exec(readFileSync('muid.sql', 'utf8'));
  await db.exec('SET search_path = public, muid');
  await db.refreshArrayTypes(); // for muid[]
  return db;
}
