import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { dataPath } from '../support/data';
import type { BenchHome } from './distil-home';

function readLines(...path: string[]) {
  const lines = readFileSync(dataPath('decisions', ...path), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Files the conversations behind the first `limit` bug reports, among decoys and oldest first, into one store. */
export async function scoreDecisions({ folder, waymark, file }: BenchHome, limit: number, decoys: number) {
  const all = readLines('queries.jsonl');
  const reports = all.slice(0, limit);
  const behind = (some): string[] => some.flatMap(({ conversation, amends }) => [...amends, conversation]);
  const ids = readdirSync(dataPath('decisions', 'conversations')).map((name) => basename(name, '.jsonl'));
  const others = ids.filter((id) => !behind(all).includes(id)).sort();
  const conversations = [...behind(reports), ...others.slice(0, decoys)]
    .map((id) => ({ id, messages: readLines('conversations', `${id}.jsonl`) }))
    .sort((a, b) => Date.parse(a.messages[0].timestamp) - Date.parse(b.messages[0].timestamp));

  const db = join(folder, 'decisions.sqlite');
  const outcomes: (string | undefined)[] = [];
  for (const { id } of conversations)
    outcomes.push(await file(dataPath('decisions', 'conversations', `${id}.jsonl`), db));

  const blocks = async (name: string) =>
    (await waymark('inject', '--queries', dataPath('decisions', name), '--db', db)).results;
  const found = await blocks('queries.jsonl');
  const unrelated = await blocks('unrelated.jsonl');
  const cameFrom = (note, id: string) => note.sources.some(({ path = '' }) => basename(path, '.jsonl') === id);
  return {
    turns: conversations.flatMap(({ messages }) => messages).filter(({ role }) => role === 'user').length,
    notes: (await waymark('list', '--db', db)).notes.length,
    reports: reports.length,
    reportsHeld: reports.filter(({ conversation }, at) => found[at].notes.some((note) => cameFrom(note, conversation)))
      .length,
    unrelated: unrelated.length,
    unrelatedRecalled: unrelated.filter(({ block }) => block).length,
    outcomes,
  };
}
