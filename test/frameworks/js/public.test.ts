import assert from 'node:assert/strict';
import test from 'node:test';
import type { Id, PublicId } from 'pgmuid';

const ID = 'A2kXZ3W14Yc8Pl20';
const SEALED = 'cus_5nOGgUfkU3hqL5TxFykV2B';
process.env.SEAL_KEYS = '000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f';
const { customer, order, shown, stored } = await import('./public/kinds.js');
const { request, requestJsonSchema, response, responseJsonSchema } = await import('./public/schemas.js');

test('public ids: the compiler keeps kinds and forms apart', () => {
  assert.deepEqual([shown, stored, customer.format(stored)], [SEALED, ID, SEALED]);
  // @ts-expect-error: an order's public id is not a customer's
  const ofAnOrder: PublicId<'cus'> = order.format(ID);
  // @ts-expect-error: a customer's id cannot be written as an order's
  assert.equal(order.format(stored), ofAnOrder);
  // @ts-expect-error: a public id cannot be formatted again
  assert.throws(() => customer.format(shown));
  // @ts-expect-error: a public id is not a plain one
  assert.notEqual(shown satisfies Id<'cus'>, stored);
});

test('public ids: zod reads a request', () => {
  const parsed = request.parse({ customer: SEALED, articles: [`art_${ID}`] });
  assert.deepEqual(parsed satisfies { customer: Id<'cus'>; articles: Id<'art'>[] }, { customer: ID, articles: [ID] });
  for (const [value, cause] of [
    [ID, /prefix must be "cus"/],
    [order.format(ID), /prefix must be "cus"/],
    [`cus_${ID}`, /form/],
    [SEALED.toLowerCase(), /The seal /],
    [123, /expected string/],
  ] as const) {
    const { error } = request.safeParse({ customer: value, articles: [] });
    assert.equal(error?.issues.length, 1);
    assert.match(error.issues[0].message, cause);
    assert.ok(!JSON.stringify(error).includes(ID));
  }
});

test('public ids: zod lets no plain id into a response', () => {
  assert.equal(response.parse({ id: order.format(ID) }).id satisfies PublicId<'ord'>, 'ord_52aFWFeYT4E3pQcvSDbS4J');
  assert.equal(response.safeParse({ id: ID }).success, false);
});

test('public ids: the JSON Schema has the pattern', () => {
  assert.deepEqual(requestJsonSchema.properties?.customer, { type: 'string', pattern: '^cus_[0-9A-Za-z]{22}$' });
  assert.deepEqual(responseJsonSchema.properties?.id, { type: 'string', pattern: '^ord_[0-9A-Za-z]{22}$' });
});
