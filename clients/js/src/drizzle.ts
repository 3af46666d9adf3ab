/** muid for Drizzle. */
import { is, Placeholder, sql } from 'drizzle-orm';
import { customType } from 'drizzle-orm/pg-core';

import { parse } from './codec.js';

type Values = { data: string; driverData: string };

// Written so, the type follows the installed Drizzle, and not the one that this was built with.
type MuidColumn = ReturnType<typeof customType<Values>>;

/** For a prepared statement, Drizzle also passes nulls, and its early releases the placeholder itself. */
function toDriver(value: string): string {
  if (value === null || value === undefined || is(value, Placeholder)) return value;
  return parse(value);
}

/** Drizzle splits a muid[] itself, and leaves a null in it as this word. */
function fromDriver(value: string): string {
  return value === 'NULL' ? (null as never) : value;
}

/** A muid column. Values are checked before they are sent. */
export const muid: MuidColumn = customType<Values>({ dataType: () => 'muid', toDriver, fromDriver });

/** The database's generator, for .default(). */
export const genMuid = sql`gen_muid()`;
