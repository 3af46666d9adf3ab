// Seals or unseals each line of a file; see public.pl.
import { readFileSync } from 'node:fs';
import { Sealed } from 'pgmuid/sealed';

const [action, file] = process.argv.slice(2);
for (const line of readFileSync(file, 'utf8').trimEnd().split('\n')) {
  const [text, prefix, key] = line.split('|');
  const kind = new Sealed(prefix, [Buffer.from(key, 'hex')]);
  console.log(action === 'seal' ? kind.format(text) : kind.parse(text));
}
