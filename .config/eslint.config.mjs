import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Each folder of the sidecar, and the only other folders that it may import. */
const BASE = ['protocol', 'system', 'text'];
const FEATURES = ['store', 'transcripts', 'projects', 'notes', 'recall', 'conversations', 'models', 'memory'];
const LAYERS = {
  protocol: [],
  text: [],
  system: ['protocol'],
  store: BASE,
  transcripts: BASE,
  projects: [...BASE, 'store'],
  notes: [...BASE, 'store'],
  recall: [...BASE, 'store', 'notes'],
  conversations: [...BASE, 'store', 'transcripts', 'projects'],
  models: [...BASE, 'store', 'projects'],
  memory: [...BASE, 'store', 'projects', 'notes', 'recall', 'conversations'],
  walker: [...BASE, ...FEATURES],
  history: [...BASE, ...FEATURES, 'walker'],
  agents: [...BASE, ...FEATURES, 'walker', 'history', 'checkpoints'],
  checkpoints: [...BASE, ...FEATURES],
  gateway: [...BASE, ...FEATURES],
  sync: [...BASE, ...FEATURES],
  server: [...BASE, ...FEATURES, 'walker', 'agents', 'history', 'checkpoints', 'gateway', 'sync'],
  clients: ['protocol'],
};

const restrict = (files, patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });
const onlyProtocol = { regex: '/sidecar/(?!protocol/)', message: 'Import sidecar/protocol and nothing else of it.' };
const noEditor = { regex: '^vscode$|/extension/', message: 'Only extension/ talks to the editor.' };

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const barred = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  return restrict(
    [`sidecar/${layer}/**`],
    [
      noEditor,
      {
        regex: `^(\\.\\./)+(sidecar/)?(webview|${barred.join('|')})/`,
        message: `Imports point one way: ${layer} may use ${allowed.join(', ') || 'no other folder'}.`,
      },
    ],
  );
});

export default ts.config(
  { ignores: ['dist/', '.build/', '.vscode-test/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.{ts,mts}'], extends: [ts.configs.recommended] },
  {
    files: ['{sidecar,extension,webview}/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      eqeqeq: 'error',
    },
  },
  ...layerRules,
  restrict(['extension/**'], [onlyProtocol]),
  restrict(['webview/**'], [onlyProtocol, noEditor, { regex: '^node:', message: 'A webview has no Node.' }]),
);
