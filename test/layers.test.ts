import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({
  overrideConfigFile: '.config/eslint.config.mjs',
  overrideConfig: ts.configs.disableTypeChecked,
});

test.each([
  ['sidecar/store/example.ts', '../notes/notes', true],
  ['sidecar/notes/example.ts', '../store/store', false],
  ['sidecar/walker/runs/example.ts', '../../server/services', true],
  ['sidecar/clients/cli/example.ts', '../../store/store', true],
  ['sidecar/server/example.ts', 'vscode', true],
  ['extension/example.ts', '../sidecar/notes/notes', true],
  ['extension/example.ts', '../sidecar/protocol/notes', false],
  ['webview/example.ts', 'node:fs', true],
])('in %s, importing %s is refused: %s', async (filePath, imported, refused) => {
  const [{ messages }] = await eslint.lintText(`import '${imported}';\n`, { filePath });
  expect(messages.map((message) => message.ruleId)).toEqual(refused ? ['no-restricted-imports'] : []);
});
