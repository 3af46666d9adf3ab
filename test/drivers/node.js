// The steps that drivers.pl expects, with node-postgres.
const pg = require('pg');

const [a, b, c, d, typo] = process.argv.slice(2);

async function main() {
  const client = new pg.Client();
  const show = async (query, value) =>
    console.log(...(await client.query(query, [value])).rows.map((row) => row.id));
  await client.connect();

  const { rows: [{ oid }] } = await client.query("SELECT 'muid[]'::regtype::oid");
  pg.types.setTypeParser(oid, pg.types.getTypeParser(1009)); // as text[]

  await client.query('INSERT INTO items VALUES ($1, $2)', [a, [d, a]]);
  await show('INSERT INTO items VALUES ($1) RETURNING id', b);
  await client.query('INSERT INTO items (id) SELECT unnest($1::muid[])', [[c, d]]);

  const { rows } = await client.query('SELECT id, refs FROM items WHERE id = $1', [a]);
  console.log(rows[0].id);
  await show('SELECT id FROM items WHERE id = ANY ($1) ORDER BY id', [a, c]);
  await show('SELECT id FROM items WHERE id > $1 ORDER BY id LIMIT 2', a);
  console.log(...rows[0].refs);
  await show('INSERT INTO items VALUES ($1)', typo).catch((error) => console.log(error.code));
  await client.end();
}

main();
