import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { inspect } from 'node:util';
import vm from 'node:vm';

import { InvalidMuid, Prefixed } from 'pgmuid';
import { Sealed } from 'pgmuid/sealed';

import { vectors } from '../vectors.js';

const ID = 'A2kXZ3W14Yc8Pl20';
const SEALED = 'cus_5nOGgUfkU3hqL5TxFykV2B';
const KEY = Uint8Array.from({ length: 32 }, (_, n) => n);
const customer = new Sealed('cus', [KEY]);

function refuses(kind, value, cause) {
  assert.equal(kind.isValid(value), false);
  assert.throws(
    () => kind.parse(value),
    (error) => error instanceof InvalidMuid && cause.test(error.message) && !error.message.includes(ID),
  );
}

test('the vectors of public ids', () => {
  for (const [id, prefix, key, sealed] of vectors('sealed')) {
    for (const [kind, text] of [
      [new Sealed(prefix, [Buffer.from(key, 'hex')]), sealed],
      [new Prefixed(prefix), `${prefix}_${id}`],
    ]) {
      assert.deepEqual([kind.format(id), kind.parse(text), kind.isValid(text)], [text, id, true]);
      assert.deepEqual([kind.pattern.test(text), kind.pattern.test(`x${text}`)], [true, false]);
    }
  }
  for (const [input, prefix, key, cause] of vectors('sealed-invalid')) {
    refuses(new Sealed(prefix, [Buffer.from(key, 'hex')]), input, new RegExp(`: The ${cause} `));
  }
});

test('every change of one character in a sealed id', () => {
  for (let place = 0; place < SEALED.length; place++) {
    for (let code = 0; code < 256; code++) {
      const changed = SEALED.slice(0, place) + String.fromCharCode(code) + SEALED.slice(place + 1);
      assert.equal(customer.isValid(changed), changed === SEALED);
    }
  }
});

test('bad public ids', () => {
  for (const kind of [customer, new Prefixed('cus')]) {
    for (const value of [ID, `ord_${ID}`, `cus_x_${ID}`, '_'.repeat(1e7), null, 7, [SEALED]]) {
      refuses(kind, value, /prefix.* "cus"/);
    }
    for (const value of [`${kind.format(ID)}\n`, `cus_${'z'.repeat(1e7)}`]) refuses(kind, value, /^.*The form .{1,80}$/);
    assert.throws(() => kind.format(kind.format(ID)), InvalidMuid);
  }
  refuses(new Prefixed('cus'), 'cus_A2kXZ3W14Yc8PI20', /checksum/);
});

test('key rotation', () => {
  const newKey = Buffer.alloc(32, 7);
  const rotated = new Sealed('cus', [newKey, KEY]);
  assert.equal(rotated.format(ID), new Sealed('cus', [newKey]).format(ID));
  assert.deepEqual([rotated.parse(SEALED), rotated.parse(rotated.format(ID))], [ID, ID]);
  refuses(customer, rotated.format(ID), /The seal /);
});

test('bad declarations of a kind', () => {
  for (const prefix of ['', 'Cus', '_cus', 'cus_', 'c1', 'cus\n', 'x'.repeat(64), undefined]) {
    assert.throws(() => new Prefixed(prefix), /invalid prefix/);
    assert.throws(() => new Sealed(prefix, [KEY]), /invalid prefix/);
  }
  for (const keys of [undefined, KEY, [], [undefined], ['x'.repeat(32)], [KEY.slice(16)], [KEY, Buffer.alloc(33)]]) {
    assert.throws(() => new Sealed('cus', keys), /invalid key/);
  }
});

test('keys stay inside a kind', () => {
  assert.equal(JSON.stringify(customer), '{"prefix":"cus","pattern":{}}');
  assert.doesNotMatch(inspect(customer, { showHidden: true, depth: null }), /Uint8Array|Buffer|ipher/);
});

test('Prefixed needs nothing of Node.js', () => {
  const browser = vm.createContext({ crypto: globalThis.crypto });
  function load(file) {
    assert.match(file, /^\.\//);
    const exports = {};
    const source = readFileSync(new URL(`../dist/cjs/${file}`, import.meta.url), 'utf8');
    vm.compileFunction(source, ['exports', 'require'], { parsingContext: browser })(exports, load);
    return exports;
  }
  const kind = new (load('./index.js').Prefixed)('cus');
  assert.deepEqual([kind.format(ID), kind.parse(`cus_${ID}`), kind.isValid(ID)], [`cus_${ID}`, ID, false]);
});
