import assert from 'node:assert/strict';
import test from 'node:test';
import { muidSchema } from 'pgmuid/zod';

import { jsonSchema, newOrder } from './drizzle/validation.js';
import { TYPO } from './support.js';

const ID = 'A2kXZ3W14Yc8Pl20';

test('zod: each refusal has one cause', () => {
  const id: string = muidSchema.parse(ID);
  assert.equal(id, ID);
  for (const [value, cause] of [
    [TYPO, /checksum/],
    [ID.toLowerCase(), /lower case/],
    [`${ID}\n`, /16 characters/],
    ['', /16 characters/],
    [123, /expected string/],
    [null, /expected string/],
  ] as const) {
    const issues = muidSchema.safeParse(value).error?.issues;
    assert.equal(issues?.length, 1);
    assert.match(issues[0].message, cause);
  }
});

test('zod: drizzle-zod checks every id, and keeps what is optional', () => {
  assert.deepEqual(newOrder.parse({ customerId: ID, giftFor: null }), { customerId: ID, giftFor: null });
  const { error } = newOrder.safeParse({ id: 123, customerId: TYPO, giftFor: [ID, '123'] });
  assert.deepEqual(error?.issues.map((issue) => issue.path), [['id'], ['customerId'], ['giftFor', 1]]);
});

test('zod: the JSON Schema has the pattern', () => {
  assert.deepEqual(jsonSchema.properties?.customerId, { type: 'string', pattern: '^[0-9A-Za-z]{16}$' });
  assert.deepEqual(jsonSchema.required, ['customerId']);
});
