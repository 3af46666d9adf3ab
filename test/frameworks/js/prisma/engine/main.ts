#!/usr/bin/env node
// Prisma's migration commands talk to a native engine, which they download on first use.  The registry has that engine as
// WebAssembly too.  PRISMA_SCHEMA_ENGINE_BINARY names this program, which hands their JSON-RPC requests to that build.
//
// With that build, "migrate dev" works only while no migration is pending, and the text of an SQL error is only in the server's log.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';

import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import { SchemaEngine } from '@prisma/schema-engine-wasm';

import { adapterFactory } from './adapter.ts';

// We accept the last two options, and have no use for them.
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    datamodels: { type: 'string', multiple: true },
    datasource: { type: 'string' },
    'extension-types': { type: 'string' },
  },
});
const datamodels = values.datamodels?.map((path): [string, string] => [path, readFileSync(path, 'utf8')]);
const discardLog = () => undefined;
const engine = await SchemaEngine.new({ datamodels }, discardLog, bindMigrationAwareSqlAdapterFactory(adapterFactory));

async function answer(method: string, params: unknown): Promise<object> {
  try {
    return { result: (await Reflect.get(engine, method).call(engine, params)) ?? null };
  } catch (error) {
    return { error: { data: { message: String(error) } } };
  }
}

// Making the engine has connected it, which is all that this subcommand asks.
if (!positionals.includes('can-connect-to-database')) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(await answer(method, params)) }));
  }
}
process.exit();
