/** muid for Drizzle. */
import { sql } from 'drizzle-orm';
import { customType } from 'drizzle-orm/pg-core';

import { parse } from './codec.js';

/** A muid column. Values are checked before they are sent. */
export const muid = customType<{ data: string; driverData: string }>({ dataType: () => 'muid', toDriver: parse });

/** The database's generator, for .default(). */
export const genMuid = sql`gen_muid()`;
