import assert from 'node:assert/strict';
import test from 'node:test';

import * as muid from 'pgmuid';

import { vectors } from '../vectors.js';

const FIRST = '0000000000000Ezx';
const LAST = 'zzzzzzzzzzzzzqcH';
const NOW = 1_800_000_000_000;
const NOW_NS = BigInt(NOW) * 1_000_000n;

function fields(id) {
  const bytes = Buffer.from(muid.toBytes(id));
  return [bytes.readBigUInt64BE(0), bytes.readUInt16BE(8)];
}

const refusal = (cause) => ({ name: 'InvalidMuid', message: new RegExp(cause) });

test('the valid vectors', () => {
  for (const [id, hex, ns, , uuid] of vectors('valid')) {
    assert.equal(muid.parse(id), id);
    assert.equal(Buffer.from(muid.toBytes(id)).toString('hex'), hex);
    assert.equal(muid.fromBytes(Buffer.from(hex, 'hex')), id);
    assert.equal(muid.toUuid(id), uuid);
    assert.equal(muid.fromUuid(uuid.toUpperCase()), id);
    const made = new Date(Number(BigInt(ns) / 1_000_000n));
    assert.deepEqual(muid.timeOf(id), made);
    assert.ok(muid.minAt(made) <= id && id <= muid.maxAt(made));
  }
});

test('the invalid vectors', () => {
  for (const [form, input, cause] of vectors('invalid')) {
    assert.equal(muid.isValid(input), false);
    assert.throws(() => (form === 'hex' ? muid.fromBytes(Buffer.from(input, 'hex')) : muid.parse(input)), refusal(cause));
  }
});

test('other values get a short refusal', () => {
  for (const value of [null, undefined, 42, [...LAST], '\ud800'.repeat(16), 'z'.repeat(1e7)]) {
    assert.equal(muid.isValid(value), false);
    assert.throws(() => muid.parse(value), refusal('^.{1,250}$'));
  }
});

test('UUIDs that were not made from an id', () => {
  assert.throws(() => muid.fromUuid('01a2ae0f-c126-74a2-8ef4-3e1530e300bc'), refusal('not made from a muid'));
  assert.throws(() => muid.fromUuid('01a2ae0f-c126-44a2-8000-000000000000'), refusal('version 4'));
  assert.throws(() => muid.fromUuid('01a2ae0f-c126-74a2-c000-000000000000'), refusal('variant'));
  assert.throws(() => muid.fromUuid('ffffffff-ffff-7000-8000-000000000000'), refusal('range'));
  assert.throws(() => muid.fromUuid(LAST), refusal('not a UUID'));
});

test('bounds', () => {
  assert.deepEqual(fields(muid.maxAt(new Date(0))), [999_999n, 65535]);
  assert.equal(muid.maxAt(new Date(-1)), FIRST);
  assert.equal(muid.minAt(new Date('2400-01-01')), LAST);
  assert.throws(() => muid.minAt(new Date('never')), /the date is invalid/);
});

test('a clock that steps back', (t) => {
  let now = NOW;
  t.mock.method(Date, 'now', () => now);
  const generator = new muid.Generator();
  const [ns, first] = fields(generator.generate());
  now = -5;
  for (let n = first + 1; n <= 65535; n++) assert.deepEqual(fields(generator.generate()), [ns, n]);
  assert.equal(fields(generator.generate())[0], ns + 1n);
  now = NOW + 2;
  assert.deepEqual(muid.timeOf(generator.generate()), new Date(now));
});

test('the nanoseconds are drawn', (t) => {
  t.mock.method(Date, 'now', () => NOW);
  const times = Array.from({ length: 100 }, () => fields(new muid.Generator().generate())[0]);
  assert.ok(new Set(times).size > 90 && times.every((ns) => ns / 1_000_000n === BigInt(NOW)));
});

test('the node profile', (t) => {
  t.mock.method(Date, 'now', () => NOW);
  const generator = new muid.Generator({ nodeId: 0 });
  for (let n = 0n; n < 70_000n; n++) assert.deepEqual(fields(generator.generate()), [NOW_NS + n, 0]);
  for (const nodeId of [-1, 65536, 0.5, '7', null]) assert.throws(() => new muid.Generator({ nodeId }), /0 to 65535/);
});

test('the last id', (t) => {
  const now = Date.now;
  t.after(() => (Date.now = now));
  Date.now = () => 11_099_595_973_925;
  const generator = new muid.Generator({ nodeId: 0xde00 });
  for (let n = 0; n < 556_393; n++) generator.generate();
  assert.equal(generator.generate(), LAST);
  assert.throws(() => generator.generate(), /past the last muid/);
});

test('generate() increases', () => {
  const ids = Array.from({ length: 200_000 }, muid.generate);
  assert.ok(ids.every((id, n) => muid.isValid(id) && (n === 0 || id > ids[n - 1])));
});
