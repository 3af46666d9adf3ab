// One process that loads both the ES module and the CommonJS build.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import test from 'node:test';

import * as imported from 'pgmuid';

const required = createRequire(import.meta.url)('pgmuid');

test('the builds are two, with the same exports', () => {
  assert.notEqual(required.parse, imported.parse);
  assert.deepEqual(Object.keys(required).sort(), Object.keys(imported));
});

test('the builds share one generator', (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() });
  const ids = Array.from({ length: 100 }, (_, n) => (n % 2 ? imported : required).generate());
  assert.deepEqual(ids, [...new Set(ids)].sort());
});

test("the builds know each other's errors", () => {
  assert.throws(() => required.parse('foo'), imported.InvalidMuid);
  assert.throws(() => imported.parse('foo'), required.InvalidMuid);
  class Narrower extends imported.InvalidMuid {}
  assert.ok(new Narrower() instanceof Narrower && new Narrower() instanceof required.InvalidMuid);
  assert.ok(!(new imported.InvalidMuid() instanceof Narrower));
  for (const other of [new Error(), null, 'InvalidMuid']) assert.ok(!(other instanceof imported.InvalidMuid));
});

test('a reset through one build brings the other back from the future', (t) => {
  const today = new Date('2026-03-01');
  const future = new Date('2300-01-01');
  t.mock.timers.enable({ apis: ['Date'], now: future });
  imported.generate();
  t.mock.timers.setTime(today.getTime());
  assert.deepEqual(imported.timeOf(imported.generate()), future);
  required.reset();
  assert.deepEqual(imported.timeOf(imported.generate()), today);
});

test('a reset keeps the node id', (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: 0 });
  const generator = new imported.Generator({ nodeId: 7 });
  const first = generator.generate();
  t.mock.timers.setTime(1e12);
  generator.generate();
  t.mock.timers.setTime(0);
  generator.reset();
  assert.equal(generator.generate(), first);
});
