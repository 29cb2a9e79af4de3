import { readdirSync } from 'node:fs';
import { cuesFrom } from '../../sidecar/notes/cues';
import { dataPath } from '../support/data';

const DAY_MS = 86_400_000;
const NOTES_PER_CONVERSATION = 8;

/** The same numbers from 0 to 1 on every run. */
export function randomFrom(seed: number) {
  return () => (seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Every message that the walker would see under some paths of the public data. */
export async function messagesIn(box, ...paths: string[]): Promise<{ role: string; text: string }[]> {
  const { stdout } = await box.run(['read', ...paths.map((path) => dataPath(path)), '--json']);
  return JSON.parse(stdout).data.conversations.flatMap(({ messages }) => messages);
}

export const promptsOf = (messages): string[] => [
  ...new Set<string>(messages.filter(({ role, text }) => role === 'user' && text).map(({ text }) => text)),
];

/** The real Claude Code projects, as paths within the data. */
export function realProjects() {
  const root = 'transcripts/claude-code';
  const folders = readdirSync(dataPath(root, 'claude-code-log')).filter((name) => name.startsWith('-'));
  return [...folders.map((name) => `${root}/claude-code-log/${name}`), `${root}/codemie-code`];
}

/**
 * Notes of real text. The data holds fewer sentences than a large store, so each body joins two that are drawn at
 * random, and its cues are those that the walker would take from the messages that they stand in.
 */
export function notesFrom(messages: { role: string; text: string }[], count: number) {
  const sentences = messages.flatMap(({ role, text }) => {
    const cues = cuesFrom([text], 450);
    const all = role === 'tool' ? [] : text.split(/(?<=[.!?])\s+|\n+/);
    return all.filter(({ length }) => length >= 40 && length <= 300).map((sentence) => ({ sentence, cues }));
  });
  const random = randomFrom(count);
  const draw = () => sentences[Math.floor(random() * sentences.length)];
  return Array.from({ length: count }, (_, at) => {
    const [first, second] = [draw(), draw()];
    return {
      name: `n${at}`,
      body: `${first.sentence.trim()} ${second.sentence.trim()}`,
      cues: `${first.cues} ${second.cues}`,
      conversation: `c${Math.floor(at / NOTES_PER_CONVERSATION)}`,
      date: new Date(Date.UTC(2025, 0) + Math.floor((at / count) * 365 * DAY_MS)).toISOString(),
    };
  });
}
