/** muid for node-postgres. */
import type { ClientBase } from 'pg';

const TEXT_ARRAY = 1009;

/** Makes a client read muid[] as an array. A pool takes this as its onConnect option. */
export async function register(client: ClientBase): Promise<void> {
  const { rows } = await client.query("SELECT 'muid[]'::pg_catalog.regtype::pg_catalog.oid");
  client.setTypeParser(rows[0].oid, client.getTypeParser(TEXT_ARRAY as never));
}
