import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A plain transcript in which the person and the assistant take turns, a minute apart if it has a date. */
export function plain(texts, date?) {
  return jsonLines(
    texts.map((content, index) => ({
      role: index % 2 === 0 ? 'user' : 'assistant',
      content,
      timestamp: date && new Date(Date.parse(date) + index * 60_000).toISOString(),
    })),
  );
}

/** A Claude Code conversation in a sandbox's history, which grows as the test goes on. Undated, it is happening now. */
export function claudeSession(
  box,
  { id = randomUUID(), cwd = box.project, date = undefined, branch = undefined } = {},
) {
  const path = join(
    box.env.CLAUDE_CONFIG_DIR,
    'projects',
    cwd.replace(/[^A-Za-z0-9]/g, '-').slice(-100),
    `${id}.jsonl`,
  );
  let count = 0;
  const record = (type, fields) => {
    const timestamp = new Date(date ? Date.parse(date) + count++ * 1000 : Date.now()).toISOString();
    return { type, uuid: randomUUID(), sessionId: id, cwd, gitBranch: branch, timestamp, ...fields };
  };
  const user = (content) => record('user', { message: { role: 'user', content } });
  const assistant = (block, stop_reason) =>
    record('assistant', { message: { id: randomUUID(), role: 'assistant', content: [block], stop_reason } });
  const append = (...records) => {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, jsonLines(records));
    return session;
  };
  const session = {
    id,
    path,
    prompt: (text) => append(user(text)),
    reply: (text) => append(assistant({ type: 'text', text }, 'end_turn')),
    turn: (prompt, reply = 'Understood.') => append(user(prompt), assistant({ type: 'text', text: reply }, 'end_turn')),
    tool(name, input, output = 'ok', failed = false) {
      const call = `toolu_${randomUUID()}`;
      return append(
        assistant({ type: 'tool_use', id: call, name, input }, 'tool_use'),
        user([{ type: 'tool_result', tool_use_id: call, content: output, is_error: failed }]),
      );
    },
    compact: () => append(record('system', { subtype: 'compact_boundary', content: 'Conversation compacted' })),
  };
  return session;
}
