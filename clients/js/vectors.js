import { readFileSync } from 'node:fs';

export function vectors(name) {
  const text = readFileSync(new URL(`../../test/vectors/${name}.tsv`, import.meta.url), 'utf8');
  return text.split('\n').slice(1, -1).map((line) => line.split('\t'));
}
