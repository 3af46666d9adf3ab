// A CommonJS project under Jest, as NestJS makes them, with the oldest version
// of each framework that the package admits.
import { readFileSync } from 'node:fs';
import { eq, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { pgTable } from 'drizzle-orm/pg-core';
import { Pool } from 'pg';
import { generate, InvalidMuid, isValid, reset, timeOf } from 'pgmuid';
import { genMuid, muid as drizzleMuid, muidOf } from 'pgmuid/drizzle';
import { withMuid as poolWithMuid } from 'pgmuid/pg';
import { muid, muidKey, withMuid } from 'pgmuid/typeorm';
import { Sealed } from 'pgmuid/sealed';
import type * as Schemas from 'pgmuid/zod';
import { muidSchema } from 'pgmuid/zod';
import { Column, DataSource, Entity, In, IsNull, ManyToOne, MoreThan, Not, PrimaryColumn, Raw } from 'typeorm';

const TYPO = 'A2kXZ3W14Yc8PI20';
const pool = poolWithMuid(new Pool());
afterAll(async () => {
  await pool.query('DROP TABLE IF EXISTS drizzle_notes, typeorm_notes, typeorm_metadata');
  await pool.end();
});

function manifest(name: string): { version: string; peerDependencies: Record<string, string> } {
  return JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'));
}

test('these are the oldest versions that the package admits', () => {
  const ranges = manifest('pgmuid').peerDependencies;
  for (const [name, range] of Object.entries(ranges)) expect(range.split(' ')[0]).toBe(`>=${manifest(name).version}`);
  expect(Object.keys(ranges)).toHaveLength(4);
});

test("reset() undoes Jest's travel in time", () => {
  jest.useFakeTimers({ now: new Date('2300-01-01') });
  generate();
  jest.useRealTimers();
  expect(timeOf(generate()).getUTCFullYear()).toBe(2300);
  reset();
  expect(timeOf(generate()).getTime()).toBeLessThanOrEqual(Date.now());
});

test('node-postgres reads arrays, from the first query of each client', async () => {
  const id = generate();
  const queries = Array.from({ length: 3 }, () => pool.query('SELECT ARRAY[$1::muid, NULL] AS ids', [id]));
  for (const { rows } of await Promise.all(queries)) expect(rows).toEqual([{ ids: [id, null] }]);
});

test('Drizzle stores, finds and refuses', async () => {
  const notes = pgTable('drizzle_notes', {
    id: drizzleMuid('id').primaryKey().default(genMuid),
    parentId: muidOf('note')('parent_id'),
    refs: drizzleMuid('refs').array(),
  });
  const db = drizzle(pool);
  await pool.query('CREATE TABLE drizzle_notes (id muid PRIMARY KEY DEFAULT gen_muid(), parent_id muid, refs muid[])');
  const insert = db.insert(notes).values({ parentId: sql.placeholder('parentId') }).returning().prepare('insert');
  const [parent] = await insert.execute({ parentId: null });
  expect(isValid(parent.id)).toBe(true);
  await db.insert(notes).values({ parentId: parent.id, refs: [parent.id] });
  const [child] = await db.select().from(notes).where(eq(notes.parentId, parent.id));
  expect(child.refs).toEqual([parent.id]);
  await expect(async () => db.select().from(notes).where(eq(notes.id, TYPO))).rejects.toThrow(InvalidMuid);
});

@Entity('typeorm_notes')
class Note {
  @PrimaryColumn(muidKey())
  id!: string;

  @ManyToOne(() => Note)
  parent!: Note | null;

  @Column(muid({ array: true, nullable: true }))
  refs!: string[] | null;

  @Column(muid({ nullable: true }))
  mark!: string | null;
}

describe('TypeORM', () => {
  const source = withMuid(
    new DataSource({ type: 'postgres', url: process.env.DATABASE_URL, entities: [Note], synchronize: true }),
  );
  const notes = source.getRepository(Note);
  beforeAll(() => source.initialize());
  afterAll(() => source.destroy());

  test('finds the schema in step', async () => {
    expect((await source.driver.createSchemaBuilder().log()).upQueries).toEqual([]);
  });

  test('stores and finds', async () => {
    const parent = await notes.save(new Note());
    const child = await notes.save(notes.create({ parent, refs: [parent.id] }));
    for (const id of [child.id, In([child.id]), MoreThan(parent.id), Not(parent.id)]) {
      const found = await notes.find({ where: { id }, relations: { parent: true } });
      expect(found.map((note) => [note.id, note.parent?.id, note.refs])).toEqual([[child.id, parent.id, [parent.id]]]);
    }
    expect(await notes.countBy({ refs: IsNull() })).toBe(1);
    expect(await notes.countBy({ id: Raw((column) => `${column} = '${child.id}'`) })).toBe(1);
  });

  test('saves SQL for an id over a stored one', async () => {
    const { id } = await notes.save(new Note());
    await notes.save({ id, mark: (() => 'gen_muid()') as never });
    expect(isValid((await notes.findOneByOrFail({ id })).mark)).toBe(true);
  });

  test('refuses a bad id', async () => {
    for (const id of [TYPO, In([TYPO]), Not(In([TYPO]))]) await expect(notes.findBy({ id })).rejects.toThrow(InvalidMuid);
  });
});

test.each(['zod', 'zod-4.0.0'])('%s unseals ids of one kind', (release) => {
  jest.resetModules();
  jest.doMock('zod', () => jest.requireActual(release));
  const { parsedIdSchema } = jest.requireActual<typeof Schemas>('pgmuid/zod');
  const customer = new Sealed('cus', [Buffer.alloc(32, 1)]);
  const id = generate();
  expect(parsedIdSchema(customer).parse(customer.format(id))).toBe(id);
  for (const bad of [id, `ord_${'0'.repeat(22)}`, `cus_${'0'.repeat(22)}`, 123]) {
    expect(parsedIdSchema(customer).safeParse(bad).success).toBe(false);
  }
});

test('zod takes ids only', () => {
  const id = generate();
  expect(muidSchema.parse(id)).toBe(id);
  expect(() => muidSchema.parse(TYPO)).toThrow(/checksum/);
  expect(() => muidSchema.parse('foo')).toThrow(/16 characters/);
  expect(() => muidSchema.parse(123)).toThrow(/string/);
});
