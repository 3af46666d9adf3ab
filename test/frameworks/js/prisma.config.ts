// prisma.config.ts
import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'prisma/config';

const folder = 'prisma/migrations';
const files = readdirSync(folder, { encoding: 'utf8', recursive: true }).filter((name) => name.endsWith('.sql'));
const sql = files.map((name) => readFileSync(`${folder}/${name}`, 'utf8')).join(';');
const tableWithMuid = /\bTABLE (?:IF NOT EXISTS )?(?:"?public"?\.)?"?(\w+)(?=[^;]*\bmuid\b)/gi;

export default defineConfig({
  experimental: { externalTables: true },
  tables: { external: Array.from(sql.matchAll(tableWithMuid), ([, table]) => `public.${table}`) },
  datasource: { url: process.env.DATABASE_URL },
});
