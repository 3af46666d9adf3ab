// Node.js and TypeScript tell a file's module system from the nearest package.json.
import { writeFileSync } from 'node:fs';

writeFileSync('dist/cjs/package.json', JSON.stringify({ type: 'commonjs', sideEffects: false }));
