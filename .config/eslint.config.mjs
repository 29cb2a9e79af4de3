import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
import { layers } from './layers.mjs';

const restrict = (files, patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });
const noEditor = { regex: '^vscode$', message: 'Only extension/ talks to the editor.' };
const noNode = { regex: '^node:|/node$', message: 'This code also runs in a webview, so it does no I/O.' };

export default ts.config(
  { ignores: ['dist/', '.build/', '.vscode-test/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.{ts,mts}'], extends: [ts.configs.recommended] },
  {
    files: ['{sidecar,extension,webview}/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
    plugins: { waymark: { rules: { layers } } },
    rules: {
      'waymark/layers': 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      eqeqeq: 'error',
    },
  },
  restrict(['sidecar/**'], [noEditor]),
  restrict(['webview/**', 'sidecar/{protocol,wording}/**'], [noEditor, noNode]),
);
