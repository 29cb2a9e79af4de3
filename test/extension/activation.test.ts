import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import { expect, test } from 'vitest';
import { VIEW_COMMANDS } from '../../webview/shared/messages';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const contributed = manifest.contributes.commands.map(({ command }) => command);

/** Stands for any part of the editor's API: it can be called, constructed, read from and assigned to. */
const anything = new Proxy(function () {}, {
  get: () => anything,
  apply: () => anything,
  construct: () => anything,
  set: () => true,
});
const having = (known) => new Proxy(known, { get: (_, name) => (name in known ? known[name] : anything) });

test('in an editor with no chat or language-model API, every command is still registered', () => {
  const registered = [];
  const bundle = readFileSync(manifest.main, 'utf8');
  const vscode = {
    ...Object.fromEntries(
      ['languages', 'Disposable', 'EventEmitter', 'MarkdownString', 'StatusBarAlignment', 'Uri'].map((name) => [
        name,
        anything,
      ]),
    ),
    window: having({ activeTextEditor: undefined }),
    workspace: having({ isTrusted: false, workspaceFolders: [] }),
    commands: having({ registerCommand: (command) => registered.push(command) }),
  };
  const require = createRequire(resolve(manifest.main));
  const module = { exports: {} };
  compileFunction(bundle, ['module', 'exports', 'require'])(module, module.exports, (id) =>
    id === 'vscode' ? vscode : require(id),
  );
  module.exports.activate(having({ subscriptions: [] }));
  expect(registered).toEqual(expect.arrayContaining(contributed));
});

test('every command that a menu, the walkthrough or a view names is contributed', () => {
  const { menus, walkthroughs } = manifest.contributes;
  const named = [
    ...Object.values(menus).flatMap((items) => items.map(({ command }) => command)),
    ...JSON.stringify(walkthroughs).match(/(?<=ommand:)[\w.]+/g),
    ...VIEW_COMMANDS.filter((command) => command.startsWith('waymark.')),
  ];
  expect(contributed).toEqual(expect.arrayContaining(named));
});
