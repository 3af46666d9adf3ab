import { type Generated, Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { withMuid } from 'pgmuid/pg'; // only for arrays

interface Database {
  items: { id: Generated<string>; parent_id: string | null; refs: string[] | null };
}

const db = new Kysely<Database>({ dialect: new PostgresDialect({ pool: withMuid(new pg.Pool()) }) });
await db.schema
  .createTable('items')
  .ifNotExists()
  .addColumn('id', sql`muid`, (column) => column.primaryKey().defaultTo(sql`gen_muid()`))
  .addColumn('parent_id', sql`muid`, (column) => column.references('items.id'))
  .addColumn('refs', sql`muid[]`)
  .execute();

const { id } = await db.insertInto('items').defaultValues().returning('id').executeTakeFirstOrThrow();
await db.insertInto('items').values({ parent_id: id, refs: [id] }).execute();
const child = await db.selectFrom('items').selectAll().where('id', '>', id).executeTakeFirstOrThrow();
console.log(child.id, child.parent_id, child.refs?.[0]);
await db.destroy();
