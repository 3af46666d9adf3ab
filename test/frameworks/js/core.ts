import { generate, isValid, minAt, parse, timeOf } from 'pgmuid';

const id = generate();
console.log(isValid(id), id >= minAt(new Date(Date.now() - 3600_000))); // true true
console.log(timeOf('9rMegDyH7MukvRLc').toISOString()); // 2025-12-10T00:02:47.068Z

try {
  parse('A2kXZ3W14Yc8PI20');
} catch (error) {
  console.log(String(error)); // InvalidMuid: invalid muid "A2kXZ3W14Yc8PI20": The checksum does not match.
}
