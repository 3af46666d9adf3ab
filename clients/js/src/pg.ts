/** muid for node-postgres. */
import type { ClientBase, Pool, PoolClient } from 'pg';

import { isValid } from './codec.js';

const TEXT_ARRAY = 1009;
const OIDS = `SELECT pg_catalog.to_regtype('muid[]')::pg_catalog.oid AS oid,
                     (SELECT pg_catalog.max(oid) FROM pg_catalog.pg_type) AS newest`;
const ARRAY_OF_WORDS = /^(\[[-\d:[\]]+=)?\{([{},]|NULL\b|[0-9A-Za-z]{16}\b)*\}$/;

type Parser = (text: string) => unknown;

/** Where every version keeps the parsers of a client. */
interface HasParsers {
  _types: { getTypeParser(oid: number, format?: string): Parser };
}

type ConnectCallback = (error: Error | undefined, client: PoolClient | undefined, release: PoolClient['release']) => void;

function ignore(): void {}

function isArrayOfIds(value: unknown): boolean {
  return typeof value === 'string' && ARRAY_OF_WORDS.test(value) && (value.match(/\w{16}/g) ?? []).every(isValid);
}

/**
 * pg_restore --clean gives the type another OID under open connections. A parser cannot ask the server, so it goes by
 * the value: one whose type is newer than all that the client knew of, and that holds nothing but ids.
 */
function followReinstallation(client: ClientBase, newest: number, parseArray: Parser): void {
  const types = (client as unknown as HasParsers)._types;
  const getUsualParser = types.getTypeParser.bind(types);
  types.getTypeParser = (oid, format) => {
    const parseAsUsual = getUsualParser(oid, format);
    if (oid <= newest) return parseAsUsual;
    return (text) => {
      const value = parseAsUsual(text);
      return isArrayOfIds(value) ? parseArray(text) : value;
    };
  };
}

/** Returns false if the type is not installed. */
async function readAsArray(client: ClientBase): Promise<boolean> {
  const [{ oid, newest }] = (await client.query(OIDS)).rows;
  if (oid === null) return false;
  const parseArray = client.getTypeParser(TEXT_ARRAY as never);
  client.setTypeParser(oid, parseArray);
  followReinstallation(client, newest, parseArray);
  return true;
}

/** Makes a client read muid[] as an array. For a pool, use withMuid. */
export async function register(client: ClientBase): Promise<void> {
  if (!(await readAsArray(client))) throw new Error('the type muid is not installed, or not in search_path');
}

/** Returns false if a migration has yet to install the type. A client that fails is given back. */
async function registerIfInstalled(client: PoolClient): Promise<boolean> {
  // A lost connection rejects the query, and would also end the process if nobody listened.
  client.on('error', ignore);
  try {
    return await readAsArray(client);
  } catch (error) {
    client.release(error as Error);
    throw error;
  } finally {
    client.off('error', ignore);
  }
}

/** Makes all clients of a pool read muid[] as an array, now or once the type is installed. */
export function withMuid<T extends Pool>(pool: T): T {
  const connect = pool.connect.bind(pool);
  const registered = new WeakSet<PoolClient>();

  async function connectRegistered(): Promise<PoolClient> {
    const client = await connect();
    if (!registered.has(client) && (await registerIfInstalled(client))) registered.add(client);
    return client;
  }

  // Before 8.20, a pool silently ignores its onConnect option. Every version's query() calls connect().
  pool.connect = ((callback?: ConnectCallback) => {
    if (!callback) return connectRegistered();
    connectRegistered().then(
      (client) => callback(undefined, client, client.release),
      (error) => callback(error, undefined, ignore),
    );
  }) as Pool['connect'];
  return pool;
}
