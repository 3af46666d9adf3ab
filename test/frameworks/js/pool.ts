import pg from 'pg';
import { register } from 'pgmuid/pg';

export const pool = new pg.Pool({ onConnect: register });
