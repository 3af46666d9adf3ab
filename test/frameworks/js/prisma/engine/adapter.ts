// Connects the WebAssembly engine to the database.  Prisma's own adapter cannot read the catalogs' "char" columns.
import { randomUUID } from 'node:crypto';

import {
  type ColumnType,
  ColumnTypeEnum,
  DriverAdapterError,
  type SqlDriverAdapter,
  type SqlMigrationAwareDriverAdapterFactory,
} from '@prisma/driver-adapter-utils';
import pg from 'pg';

const { builtins } = pg.types;
const arrayOids = { int2: 1005, text: 1009 };
const columnTypes: Record<number, ColumnType> = {
  [builtins.BOOL]: ColumnTypeEnum.Boolean,
  [builtins.CHAR]: ColumnTypeEnum.Character,
  [builtins.INT2]: ColumnTypeEnum.Int32,
  [builtins.INT4]: ColumnTypeEnum.Int32,
  [builtins.INT8]: ColumnTypeEnum.Int64,
  [builtins.OID]: ColumnTypeEnum.Int64,
  [builtins.TIMESTAMPTZ]: ColumnTypeEnum.DateTime,
  [arrayOids.int2]: ColumnTypeEnum.Int32Array,
  [arrayOids.text]: ColumnTypeEnum.TextArray,
};
pg.types.setTypeParser(builtins.TIMESTAMPTZ, (text) => new Date(text).toISOString());

const undefinedTable = '42P01';
const adapterFacts = { provider: 'postgres', adapterName: 'tests' } as const;

// The engine takes a missing table of migrations to mean that none has been applied yet.
function rethrow(error: unknown): never {
  const isTableMissing = error instanceof pg.DatabaseError && error.code === undefinedTable;
  throw isTableMissing ? new DriverAdapterError({ kind: 'TableDoesNotExist' }) : error;
}

// The PG* variables say where the server is.
async function connect(database?: string): Promise<SqlDriverAdapter> {
  const client = new pg.Client({ database });
  await client.connect();
  return {
    ...adapterFacts,
    async queryRaw({ sql, args }) {
      const { fields, rows } = await client.query({ text: sql, values: args, rowMode: 'array' }).catch(rethrow);
      return {
        columnNames: fields.map((field) => field.name),
        columnTypes: fields.map((field) => columnTypes[field.dataTypeID] ?? ColumnTypeEnum.Text),
        rows,
      };
    },
    async executeRaw({ sql, args }) {
      return (await client.query(sql, args)).rowCount ?? 0;
    },
    async executeScript(script) {
      await client.query(script);
    },
    startTransaction: () => Promise.reject(new Error('the migration engine starts no transaction')),
    dispose: () => client.end(),
  };
}

async function connectToShadowDb(): Promise<SqlDriverAdapter> {
  const name = `prisma_shadow_${randomUUID()}`;
  const main = await connect();
  await main.executeScript(`CREATE DATABASE ${pg.escapeIdentifier(name)}`);
  const shadow = await connect(name);
  return {
    ...shadow,
    async dispose() {
      await shadow.dispose();
      await main.executeScript(`DROP DATABASE ${pg.escapeIdentifier(name)}`);
      await main.dispose();
    },
  };
}

export const adapterFactory: SqlMigrationAwareDriverAdapterFactory = {
  ...adapterFacts,
  connect: () => connect(),
  connectToShadowDb,
};
