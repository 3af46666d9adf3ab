import js from '@eslint/js';
import ts from 'typescript-eslint';

export default [
  { ignores: ['**/dist', '**/generated'] },
  js.configs.recommended,
  ...ts.configs.strict,
  { languageOptions: { globals: { console: false, process: false, URL: false, Buffer: false } } },
];
