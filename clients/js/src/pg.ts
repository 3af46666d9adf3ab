/** muid for node-postgres. */
import type { ClientBase, Pool, PoolClient } from 'pg';

const TEXT_ARRAY = 1009;

type ConnectCallback = (error: Error | undefined, client: PoolClient | undefined, release: PoolClient['release']) => void;

function ignore(): void {}

function readAsArray(client: ClientBase, oid: number): void {
  client.setTypeParser(oid, client.getTypeParser(TEXT_ARRAY as never));
}

/** Makes a client read muid[] as an array. For a pool, use withMuid. */
export async function register(client: ClientBase): Promise<void> {
  const { rows } = await client.query("SELECT 'muid[]'::pg_catalog.regtype::pg_catalog.oid");
  readAsArray(client, rows[0].oid);
}

/** Returns false if a migration has yet to install the type. A client that fails is given back. */
async function registerIfInstalled(client: PoolClient): Promise<boolean> {
  // A lost connection rejects the query, and would also end the process if nobody listened.
  client.on('error', ignore);
  try {
    const { rows } = await client.query("SELECT pg_catalog.to_regtype('muid[]')::pg_catalog.oid AS oid");
    if (rows[0].oid === null) return false;
    readAsArray(client, rows[0].oid);
    return true;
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
