import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';

const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

test('these are the newest releases that the package admits', () => {
  const { packages } = read('package-lock.json');
  const ranges: Record<string, string> = read('node_modules/pgmuid/package.json').peerDependencies;
  assert.equal(Object.keys(ranges).length, 4);
  for (const [name, range] of Object.entries(ranges)) {
    const [major, minor] = packages[`node_modules/${name}`].version.split('.').map(Number);
    const nextBreak = major === 0 ? `0.${minor + 1}.0` : `${major + 1}.0.0`;
    assert.equal(range.split(' ')[1], `<${nextBreak}`, name);
  }
});
