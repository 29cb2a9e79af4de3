import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { requestHook } from '../../sidecar/clients/hooks/request';
import { parseJson } from '../../sidecar/system/json';
import { dataPath } from '../support/data';
import { sandboxIn } from '../support/sandbox';

const HELP = `npm run bench -- actions [PROJECT...] [--base-url URL --id MODEL] [--show]

  PROJECT          A folder of $WAYMARK_DATA/talks that holds Claude Code's tool calls. The default is all of them
  --base-url URL   Distil with the model --id on this endpoint, in place of the built-in extractor
  --show           Print each call that was given something, with what it was given`;

const ACTING_TOOLS = ['Bash', 'Edit', 'MultiEdit', 'Write', 'NotebookEdit'];

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

/** The hooks that Claude Code would have fired for a transcript, had it been held in `project`. */
function* hookEvents(file: string, project: string) {
  const lines = readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => parseJson(line, z.object({})));
  const folder = lines.map((line) => JSON.parse(line).cwd).find(Boolean);
  if (!folder) return;
  const calls = new Map();
  yield { hook_event_name: 'SessionStart' };
  for (const line of lines) {
    const { type, message, isMeta, isCompactSummary } = JSON.parse(line.replaceAll(folder, project));
    const parts = Array.isArray(message?.content) ? message.content : [];
    if (isCompactSummary) yield { hook_event_name: 'SessionStart', source: 'compact' };
    else if (type === 'user' && !isMeta && textOf(message.content).trim())
      yield { hook_event_name: 'UserPromptSubmit', prompt: textOf(message.content) };
    for (const { type: kind, id, name, input, tool_use_id, content, is_error } of parts) {
      if (kind === 'tool_use' && ACTING_TOOLS.includes(name)) {
        calls.set(id, { tool_name: name, tool_input: input });
        yield { hook_event_name: 'PreToolUse', ...calls.get(id) };
      } else if (calls.get(tool_use_id)?.tool_name === 'Bash') {
        const ending = is_error
          ? { hook_event_name: 'PostToolUseFailure', error: textOf(content) }
          : { hook_event_name: 'PostToolUse', tool_response: { stdout: textOf(content) } };
        yield { ...calls.get(tool_use_id), ...ending };
      }
    }
  }
}

/** Replays each conversation against the memory of those before it, and then files it. */
async function replay(box, folder: string, show: boolean) {
  const tally = { conversations: 0, calls: 0, 'given before': 0, 'given after an error': 0, bytes: 0 };
  for (const name of readdirSync(folder).sort()) {
    const file = join(folder, name);
    const events = [...hookEvents(file, box.project)];
    if (events.length === 0) continue;
    tally.conversations++;
    for (const event of events) {
      const input = JSON.stringify({ session_id: `replay-${name}`, cwd: box.project, ...event });
      const output = await requestHook(box.home, { agent: 'claude-code', input, expiresAt: Date.now() + 30_000 });
      if (output === undefined) throw new Error('The sidecar has gone.');
      const isBefore = event.hook_event_name === 'PreToolUse';
      if (isBefore) tally.calls++;
      if (!event.tool_name || output === '') continue;
      const block = JSON.parse(output).hookSpecificOutput.additionalContext;
      tally[isBefore ? 'given before' : 'given after an error']++;
      tally.bytes += Buffer.byteLength(block);
      const { command, file_path } = event.tool_input;
      if (show) console.log(`\n${name} ${event.hook_event_name} ${(command ?? file_path).slice(0, 200)}\n${block}`);
    }
    await box.data(['ingest', file]);
  }
  return tally;
}

/** How often real commands and edits are given anything. */
export async function actions(args: string[]): Promise<void> {
  const [flag, text] = [{ type: 'boolean' }, { type: 'string' }] as const;
  const options = { help: flag, show: flag, 'base-url': text, id: text };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const root = dataPath('talks');
  const all = readdirSync(root).filter((folder) => existsSync(join(root, `${folder}.labels.jsonl`)));
  const rows = {};
  for (const project of positionals.length > 0 ? positionals : all) {
    const box = sandboxIn(realpathSync(mkdtempSync(join(tmpdir(), 'waymark-bench-'))));
    try {
      box.git(box.project, 'init');
      const { 'base-url': url, id = '' } = values;
      if (url) await box.data(['model', 'add', 'bench', '--base-url', url, '--model', id, '--context', '128000']);
      await box.data(['on']);
      await box.data(['seat', 'primary', url ? 'bench' : 'builtin']);
      await box.data(['config', 'set', 'recall.deadlineMs', '30000']);
      const tally = await replay(box, join(root, project), values.show === true);
      if (tally.calls > 0) rows[project] = tally;
    } finally {
      await box.stop();
      rmSync(box.root, { recursive: true, force: true });
    }
  }
  console.table(rows);
}
