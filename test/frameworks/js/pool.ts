import pg from 'pg';
import { withMuid } from 'pgmuid/pg';

export const pool = withMuid(new pg.Pool());
