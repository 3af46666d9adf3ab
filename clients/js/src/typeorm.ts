/** muid for TypeORM. */
import type { ColumnOptions, ColumnType, DataSource, FindOperator, QueryRunner, Table, ValueTransformer } from 'typeorm';

import { parse } from './codec.js';

const type = 'muid' as ColumnType;

function isOperator(value: unknown): value is FindOperator<unknown> {
  return typeof value === 'object' && value !== null && 'multipleParameters' in value;
}

function check(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(check);
  // A function gives SQL, such as gen_muid().
  if (typeof value === 'function') return value;
  // Early releases of 0.3 pass In(...) and the like, where later ones pass what is inside.
  if (isOperator(value)) {
    if (value.type !== 'raw') check(value.value);
    return value;
  }
  return value === null || value === undefined ? value : parse(value);
}

/** The driver leaves a muid[] as text, in which only the braces and commas are not JSON. */
function read(value: unknown): unknown {
  if (typeof value !== 'string' || !value.endsWith('}')) return value;
  const elements = value.slice(value.indexOf('{')).replace(/\w+/g, (id) => (id === 'NULL' ? 'null' : `"${id}"`));
  return JSON.parse(elements.replaceAll('{', '[').replaceAll('}', ']'));
}

const transformer: ValueTransformer = { to: check, from: read };

/** The options of a muid column, with any of your own. Values are checked before they are sent. */
export function muid<T extends ColumnOptions>(options?: T): ColumnOptions & T {
  return { type, transformer, ...options } as ColumnOptions & T;
}

/** The options of a key that the database makes unless it is given one, for PrimaryColumn. */
export const muidKey = (): ColumnOptions & { nullable: false } =>
  muid({ nullable: false, default: () => 'gen_muid()' });

/** TypeORM reads the SQL edition's domain as text, and would drop such a column to change its type. */
async function correctTypes(runner: QueryRunner, tables: Table[]): Promise<Table[]> {
  const found: Record<string, string>[] = await runner.query(
    `SELECT table_schema, table_name, column_name FROM information_schema.columns
     WHERE domain_name = 'muid' OR udt_name IN ('muid', '_muid')`,
  );
  for (const { table_schema, table_name, column_name } of found) {
    const table = tables.find(
      ({ schema, name }) => schema === table_schema && [table_name, `${schema}.${table_name}`].includes(name),
    );
    Object.assign(table?.findColumnByName(column_name) ?? {}, { type, collation: undefined });
  }
  return tables;
}

/** Teaches a data source the type. Call it before initialize(). */
export function withMuid(source: DataSource): DataSource {
  const { driver } = source;
  const createQueryRunner = driver.createQueryRunner.bind(driver);
  driver.supportedDataTypes.push(type);
  driver.createQueryRunner = (mode) => {
    const runner = createQueryRunner(mode) as QueryRunner & { loadTables(names?: string[]): Promise<Table[]> };
    const loadTables = runner.loadTables.bind(runner);
    runner.loadTables = async (names) => correctTypes(runner, await loadTables(names));
    return runner;
  };
  return source;
}
