// The WebAssembly engine's way to the database.  That of @prisma/adapter-pg cannot read the catalogs' "char" columns.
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
const arrays = { int2: 1005, text: 1009 };
const columnTypes: Record<number, ColumnType> = {
  [builtins.BOOL]: ColumnTypeEnum.Boolean,
  [builtins.CHAR]: ColumnTypeEnum.Character,
  [builtins.INT2]: ColumnTypeEnum.Int32,
  [builtins.INT4]: ColumnTypeEnum.Int32,
  [builtins.INT8]: ColumnTypeEnum.Int64,
  [builtins.OID]: ColumnTypeEnum.Int64,
  [builtins.TIMESTAMPTZ]: ColumnTypeEnum.DateTime,
  [arrays.int2]: ColumnTypeEnum.Int32Array,
  [arrays.text]: ColumnTypeEnum.TextArray,
};
pg.types.setTypeParser(builtins.TIMESTAMPTZ, (text) => new Date(text).toISOString());

const identity = { provider: 'postgres', adapterName: 'tests' } as const;

// That error is how the engine learns that no migration has been applied yet.
function rethrow(error: unknown): never {
  const isTableMissing = error instanceof pg.DatabaseError && error.code === '42P01';
  throw isTableMissing ? new DriverAdapterError({ kind: 'TableDoesNotExist' }) : error;
}

// The PG* variables say where the server is.
async function connect(database?: string): Promise<SqlDriverAdapter> {
  const client = new pg.Client({ database });
  await client.connect();
  return {
    ...identity,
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

export const adapterFactory: SqlMigrationAwareDriverAdapterFactory = { ...identity, connect: () => connect(), connectToShadowDb };
