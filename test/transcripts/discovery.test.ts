import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyFolders } from '../../sidecar/connect/history-folders';
import { readClaudeMemory } from '../../sidecar/adapters/claude-code/memory-files';
import { listTranscripts, transcriptsUnder } from '../../sidecar/transcripts/discovery';
import { peekTranscript } from '../../sidecar/transcripts/peek';
import { scratchFolder } from '../support/scratch';
import { exchanges, jsonLines, put } from './fixtures';

test.each([
  [
    'linux',
    '/h',
    { CLAUDE_CONFIG_DIR: '/c', XDG_CONFIG_HOME: '/x', CODEX_HOME: '' },
    ['/c/projects', '/x/Code/User', '/h/.codex/sessions'],
  ],
  ['darwin', '/h', { GEMINI_CLI_HOME: '~/g' }, ['/h/g/.gemini/tmp', '/h/Library/Application Support/VSCodium/User']],
  ['win32', 'C:\\h', { APPDATA: 'D:\\a', VSCODE_PORTABLE: 'E:\\p' }, ['D:\\a\\Code\\User', 'E:\\p\\user-data\\User']],
] as const)('history folders on %s', (platform, home, env, expected) => {
  expect(historyFolders(env, platform, home).map(({ path }) => path)).toEqual(expect.arrayContaining([...expected]));
});

test("lists each agent's main conversations and learns their folders", async () => {
  const home = scratchFolder();
  const records = exchanges('Hi');
  const storage = '.config/Code/User/workspaceStorage/w';
  const main = [
    put(home, '.claude/projects/p/a.jsonl', jsonLines(records['claude-code'])),
    put(home, '.codex/sessions/2026/03/04/rollout-a.jsonl', jsonLines(records.codex)),
    put(home, `${storage}/chatSessions/a.jsonl`, jsonLines(records.copilot)),
    put(home, '.gemini/tmp/new/chats/session-a.jsonl', jsonLines(records.gemini)),
    put(home, '.gemini/tmp/old/chats/session-b.json', JSON.stringify(records.gemini[0])),
  ];
  put(home, '.claude/projects/p/agent-0123abcd.jsonl');
  put(home, '.claude/projects/p/a/subagents/agent-1.jsonl');
  put(home, `${storage}/chatSessions/a.json`);
  put(home, `${storage}/workspace.json`, '{"folder":"file:///src/my%20shop"}');
  put(home, '.gemini/tmp/new/.project_root', '/src/shop\n');
  symlinkSync(home, join(home, 'loop'), 'junction');

  const listings = historyFolders(
    { XDG_CONFIG_HOME: join(home, '.config'), VSCODE_APPDATA: join(home, '.config') },
    process.platform,
    home,
  ).map(listTranscripts);
  expect(listings.flatMap(({ paths }) => paths)).toEqual(main);
  expect(listings.flatMap(({ unreadable }) => unreadable)).toEqual([]);
  expect(transcriptsUnder(home)).toEqual(main.toSorted());
  expect(await Promise.all(main.map(peekTranscript))).toEqual([
    { cwd: '/src/shop' },
    { cwd: '/src/shop', remote: 'https://example.test/shop' },
    { cwd: '/src/my shop' },
    { cwd: '/src/shop' },
    { cwdHash: 'abc' },
  ]);
});

test("Claude Code's memory gives topic files and the index's own content", () => {
  const folder = scratchFolder();
  put(folder, 'MEMORY.md', '# Index\n- [Tabs](tabs.md) - style\n\n## \x1b[1mBuild\x1b[0m\nRun make.\n');
  put(
    folder,
    'tabs.md',
    '---\r\nname: Use tabs\r\ndescription: Style: tabs\r\ntype: feedback\r\n---\r\nIndent with tabs.',
  );
  expect(readClaudeMemory(folder).notes).toMatchObject([
    { name: 'build', body: 'Run make.', kind: 'fact' },
    { name: 'use-tabs', description: 'Style: tabs', body: 'Indent with tabs.', kind: 'preference' },
  ]);
  expect(readClaudeMemory(join(folder, 'none'))).toEqual({ notes: [], warnings: [] });
});

test("Claude Code's memory is read in UTF-16 and with nested fields, past a file that is not valid text", () => {
  const folder = scratchFolder();
  const text = '---\nname: office\ndescription: >\n  Where\n  we are\nmetadata:\n  type: user\n---\nWe are in Zürich.';
  const bad = put(folder, 'a.md', Buffer.from(text, 'latin1'));
  put(folder, 'b.md', Buffer.from(`\ufeff${text}`, 'utf16le'));
  expect(readClaudeMemory(folder)).toMatchObject({
    notes: [{ name: 'office', description: 'Where we are', body: 'We are in Zürich.', kind: 'preference' }],
    warnings: [expect.stringContaining(`${bad} is not valid UTF-8 text`)],
  });
});
