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
  ['sidecar/core/example.ts', '../recall', true],
  ['sidecar/recall/example.ts', '../core/core', false],
  ['sidecar/recall/example.ts', '../server/services', true],
  ['sidecar/sync/example.ts', '../history/turns', true],
  ['sidecar/agents/hooks/example.ts', '../health', false],
  ['sidecar/unlisted/example.ts', '../store/store', true],
  ['sidecar/protocol/example.ts', 'node:fs', true],
  ['webview/example.ts', '../sidecar/connect/home', true],
  ['extension/example.ts', '../sidecar/notes/notes', true],
  ['extension/example.ts', '../sidecar/protocol/notes', false],
  ['webview/example.ts', 'node:fs', true],
])('in %s, importing %s is refused: %s', async (filePath, imported, refused) => {
  const [{ messages }] = await eslint.lintText(`import '${imported}';\n`, { filePath });
  const rule = imported.startsWith('.') ? 'waymark/layers' : 'no-restricted-imports';
  expect(messages.map((message) => message.ruleId)).toEqual(refused ? [rule] : []);
});
