/** muid for Drizzle. */
import { is, Placeholder, sql } from 'drizzle-orm';
import { customType } from 'drizzle-orm/pg-core';

import { parse } from './codec.js';
import type { IdInput, Kind } from './public.js';

type Values<Data> = { data: Data; driverData: string };

// Written so, the type follows the installed Drizzle, and not the one that this was built with.
type MuidColumn<Data = string> = ReturnType<typeof customType<Values<Data>>>;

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
export const muid: MuidColumn = customType<Values<string>>({ dataType: () => 'muid', toDriver, fromDriver });

/** The same for the ids of one kind, given by itself or by its prefix. The compiler then keeps other kinds out. */
export const muidOf: <Prefix extends string>(kind: Kind<Prefix> | Prefix) => MuidColumn<IdInput<Prefix>> = () => muid;

/** The database's generator, for .default(). */
export const genMuid = sql`gen_muid()`;
