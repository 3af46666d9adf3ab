import assert from 'node:assert/strict';
import test, { afterEach } from 'node:test';
import { generate, reset, timeOf } from 'pgmuid';

afterEach(() => reset());

test('an id from the future', (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: new Date('2100-01-01') });
  assert.equal(timeOf(generate()).getUTCFullYear(), 2100);
});

test('the next test is back in the present', () => {
  assert.ok(timeOf(generate()) <= new Date());
});
