import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { parse } from 'smol-toml';
import initSqlJs from 'sql.js';
import { expect, test } from 'vitest';
import { cursor, cursorQuery, cursorTranscript, exchanges, jsonLines, opencode } from '../transcripts/fixtures';
import { SHELLS, startMcpServer } from './as-an-agent';
import { SHORT } from './wine';
import { DIST } from './wine-prefix';
import { onHost, windowsUser } from './windows-user';

const NOTE = 'Crème orders are kept in Quokkabase.';

async function opencodeDatabase(directory, prompt) {
  const database = new (await initSqlJs()).Database();
  database.exec(`
    CREATE TABLE session (id, parent_id, directory, permission, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);`);
  database.run(`INSERT INTO session VALUES ('ses_a', NULL, ?, NULL, ?, 1)`, [directory, Date.now()]);
  for (const { info, parts } of [opencode(1, 'user', [prompt]), opencode(2, 'assistant', ['Noted.'])]) {
    database.run(`INSERT INTO message VALUES (?, 'ses_a', ?, ?)`, [info.id, info.time.created, JSON.stringify(info)]);
    database.run('INSERT INTO part VALUES (?, ?, ?)', [parts[0].id, info.id, JSON.stringify(parts[0])]);
  }
  return database.export();
}

test("each agent's history is found where it lies on Windows, under that agent's spelling of the folder", async () => {
  const pc = windowsUser('Zoë All');
  const lowered = pc.project.replace('C:', 'c:');
  const slashed = lowered.replaceAll('\\', '/');
  const said = exchanges('Hello');
  const heldIn = (cwd, records) => jsonLines(records).replaceAll('"/src/shop"', JSON.stringify(cwd));
  pc.write('.codex\\sessions\\2026\\03\\04\\rollout-one.jsonl', heldIn(`\\\\?\\${pc.project}`, said.codex));
  pc.write(
    '.copilot\\session-state\\two\\events.jsonl',
    heldIn(lowered, said['copilot runtime']).replace('"one"', '"two"'),
  );
  const storage = 'AppData\\Roaming\\Code\\User\\workspaceStorage\\1';
  pc.write(`${storage}\\chatSessions\\one.jsonl`, jsonLines(said.copilot));
  const folder = `file:///${slashed.split('/').map(encodeURIComponent).join('/')}`;
  pc.write(`${storage}\\workspace.json`, JSON.stringify({ folder }));
  const hash = createHash('sha256').update(lowered).digest('hex');
  pc.write(`.gemini\\tmp\\${hash}\\chats\\session-one.jsonl`, jsonLines(said.gemini));
  pc.write(
    cursorTranscript('.cursor/projects', lowered, 'one'),
    jsonLines([cursorQuery('Hello'), cursor('assistant', 'Hi.')]),
  );
  pc.write('.local\\share\\opencode\\opencode.db', await opencodeDatabase(slashed, 'Hello'));
  await pc.data(['on']);
  const { conversations } = await pc.data(['history', 'list']);
  expect(conversations.map(({ source }) => source).sort()).toEqual([
    'codex',
    'copilot',
    'copilot',
    'cursor',
    'gemini',
    'opencode',
  ]);
});

test.skipIf(SHORT)("each agent's hook and MCP server answer, when started as that agent starts them", async () => {
  const pc = windowsUser('Zoë (R&D) All');
  const editor = 'AppData\\Roaming\\Code\\User';
  mkdirSync(onHost(`${pc.user}\\${editor}`), { recursive: true });
  await pc.data(['on']);
  await pc.data(['remember', 'orders', NOTE]);
  await pc.data(['config', 'set', 'recall.deadlineMs', '30000']);
  for (const agent of ['codex', 'gemini', 'copilot', 'cursor', 'opencode']) await pc.data(['install', agent]);
  const json = (path) => JSON.parse(pc.read(path));

  let count = 0;
  const eventOf = (hook_event_name, fields) =>
    JSON.stringify({ hook_event_name, session_id: `s${count++}`, cwd: pc.project, prompt: NOTE, ...fields });
  const inCursor = { cursor_version: '3.1.0', workspace_roots: [`/c:${pc.project.slice(2).replaceAll('\\', '/')}`] };
  for (const [file, event, fields] of [
    ['.codex\\hooks.json', 'UserPromptSubmit'],
    ['.gemini\\settings.json', 'BeforeAgent'],
    ['.copilot\\hooks\\waymark.json', 'UserPromptSubmit'],
    ['.cursor\\hooks.json', 'beforeSubmitPrompt', inCursor],
  ]) {
    const [entry] = json(file).hooks[event];
    const { stdout } = await SHELLS.PowerShell(pc, (entry.hooks?.[0] ?? entry).command, eventOf(event, fields));
    expect(JSON.stringify(JSON.parse(stdout)), file).toContain(NOTE);
  }
  const fromExtension = await SHELLS.cmd(pc, `"${DIST}\\plugin\\hook.cmd"`, eventOf('UserPromptSubmit'));
  expect(fromExtension.stdout).toContain('Quokkabase');

  const prompted = `
    import(require('url').pathToFileURL(process.argv[1])).then(async ({ Waymark }) => {
      const session = { get: async () => ({ data: { id: 'ses_a', directory: process.cwd() } }) };
      const hooks = await Waymark({ client: { session } });
      const parts = [{ id: 'prt_a', type: 'text', text: process.argv[2] }];
      await hooks['chat.message']({ sessionID: 'ses_a' }, { message: { id: 'msg_a' }, parts });
      console.log(parts[1].text);
    });`;
  const plugin = pc.write('plugin.mjs', pc.read('.config\\opencode\\plugins\\waymark.js'));
  expect(await pc.script(prompted, plugin, NOTE)).toContain(NOTE);

  for (const entry of [
    parse(pc.read('.codex\\config.toml')).mcp_servers.waymark,
    json('.gemini\\settings.json').mcpServers.waymark,
    json('.copilot\\mcp-config.json').mcpServers.waymark,
    json(`${editor}\\mcp.json`).servers.waymark,
    json('.cursor\\mcp.json').mcpServers.waymark,
    json('.config\\opencode\\opencode.json').mcp.waymark,
  ]) {
    const { server, recall } = await startMcpServer(pc, entry);
    expect(await recall('orders')).toContain(NOTE);
    server.stdin.end();
  }

  for (const agent of ['codex', 'gemini', 'copilot', 'cursor', 'opencode']) {
    const { changes, check } = await pc.data(['install', agent]);
    // Codex waits for the person to approve its hooks.
    expect([changes, check.recall], check.warnings.join()).toEqual([[], agent === 'codex' ? 'tool-only' : 'automatic']);
    expect((await pc.data(['uninstall', agent])).check.connected, agent).toBe(false);
  }
});
