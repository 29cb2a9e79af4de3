import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataPath } from '../support/data';
import type { BenchHome } from './distil-home';

const DAY_MS = 24 * 3_600_000;
const readJson = (name: string) => JSON.parse(readFileSync(dataPath('rules', name), 'utf8'));

/** One form of a coding rule, and the data set's name for what it governs, such as "function argument". */
export interface Form {
  text: string;
  governs: string;
}

const SUBJECTS: Record<string, RegExp> = {
  'function argument': /argument|parameter/i,
  function: /function(?!s?'? (?:argument|parameter))/i,
  method: /method/i,
  variable: /variable/i,
  attribute: /attribute/i,
  class: /class/i,
  import: /import/i,
};
const UNQUOTED_VALUES = [
  /upper.?case/i,
  /camel.?case/i,
  /snake.?case/i,
  /annotat|type hint/i,
  /\btry\b/i,
  /assert/i,
  /docstring/i,
  /comment/i,
  /digit/i,
];

/** Whether a text names both a rule's value and what it governs. It cannot tell a rule from its denial. */
export function states(text: string, form: Form): boolean {
  const quoted = /'@?(\w+)'/.exec(form.text)?.[1];
  const value = quoted ? new RegExp(`(?<!\\w)${quoted}(?!\\w)`) : UNQUOTED_VALUES.find((word) => word.test(form.text));
  if (!value) throw new Error(`No way to recognise the rule "${form.text}".`);
  const subject = Object.entries(SUBJECTS).find(([name]) => form.governs.startsWith(name))?.[1];
  return value.test(text) && (subject?.test(text) ?? true);
}

/** Each rule's forms, in the order that the talks give them. */
function histories(given: (number | [number, number])[][]): Form[][] {
  const { instructions } = readJson('topics.json');
  const forms = new Map<number, Form[]>();
  for (const entry of given.flat()) {
    if (!Array.isArray(entry)) continue;
    const [id, version] = entry;
    const { text, regex } = instructions.find((rule) => rule.id === id);
    forms.set(id, [...(forms.get(id) ?? []), { text: text[version], governs: regex[version][0] }]);
  }
  return [...forms.values()];
}

/** The mentor, who gives the rules, is the person. Talks are a day apart. */
function messagesOf(talk: string, { mentor, mentee }, day: number) {
  const [, ...parts] = talk.split(new RegExp(`^\\W*(${mentor}|${mentee})\\W*?:`, 'm'));
  return Array.from({ length: parts.length / 2 }, (_, at) => ({
    role: parts[2 * at] === mentor ? 'user' : 'assistant',
    content: parts[2 * at + 1].trim(),
    timestamp: new Date(Date.UTC(2026, 0, 1) + day * DAY_MS + at * 60_000).toISOString(),
  }));
}

/** Files each dialogue, talk by talk, into a store of its own, and looks for its rules in the notes that are left. */
export async function scoreRules({ folder, waymark, file }: BenchHome, limit: number, talks: number) {
  const score = { dialogues: 0, turns: 0, notes: 0, latest: 0, latestHeld: 0, outdated: 0, outdatedHeld: 0 };
  const outcomes: (string | undefined)[] = [];
  const names = readdirSync(dataPath('rules')).filter((name) => name.startsWith('dialogue'));

  for (const name of names.sort().slice(0, limit)) {
    const { context, sessions, instructions } = readJson(name);
    const db = join(folder, `${name}.sqlite`);
    for (const [day, { text }] of sessions.slice(0, talks).entries()) {
      const messages = messagesOf(text, context, day);
      const transcript = join(folder, `${name}-${day}.jsonl`);
      writeFileSync(transcript, messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
      score.turns += messages.filter(({ role }) => role === 'user').length;
      outcomes.push(await file(transcript, db));
    }

    const { notes } = await waymark('list', '--db', db);
    const texts: string[] = notes.map(({ description, body }) => `${description}\n${body}`);
    score.dialogues++;
    score.notes += texts.length;
    for (const forms of histories(instructions.slice(0, talks))) {
      const latest = forms[forms.length - 1];
      // A note that gives the latest form may mention the one that it replaced.
      const others = texts.filter((text) => !states(text, latest));
      const outdated = new Map(forms.filter(({ text }) => text !== latest.text).map((form) => [form.text, form]));
      score.latest++;
      score.latestHeld += Number(others.length < texts.length);
      score.outdated += outdated.size;
      score.outdatedHeld += [...outdated.values()].filter((form) => others.some((text) => states(text, form))).length;
    }
  }
  return { ...score, outcomes };
}
