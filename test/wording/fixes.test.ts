import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProgram } from '../../sidecar/clients/cli/program';
import { describeFix } from '../../sidecar/wording/fixes';

/** Read from the `Fix` type itself, so that a new action or model field is tested without being listed here. */
const source = readFileSync('sidecar/protocol/fixes.ts', 'utf8');
const ACTIONS = [...source.matchAll(/action: '([\w-]+)'/g)].map(([, action]) => action);
const MODEL_FIELDS = /type ModelField =([^;]+);/.exec(source)[1].match(/\w+/g);

const REQUIRED = { path: 'a.jsonl', setting: 'walk.every', model: 'm', note: 'n', agent: 'codex', checkpoint: 'c1' };
const OPTIONAL = [
  {},
  { all: true, fromFolder: true, withoutMemory: true, seat: 'secondary', value: '2', conversation: 'c', adding: true },
  ...MODEL_FIELDS.flatMap((field) => [{ field }, { field, adding: true }]),
];

/** What the CLI would refuse in the commands and options that a sentence names. */
function problemsIn(sentence: string): string[] {
  const problems = [];
  const commands = [...sentence.matchAll(/"waymark ([^"]*)"/g)].map(([, line]) => {
    const words = line.split(/ --/)[0].split(' ');
    let command = createProgram(false);
    for (let sub; (sub = command.commands.find((one) => one.name() === words[0])); words.shift()) command = sub;
    // A command with subcommands runs by itself only if it has options of its own, as `review` has.
    const needsSubcommand = command.commands.length > 0 && command.options.length === 0;
    if (needsSubcommand || words.length > command.registeredArguments.length) problems.push(line);
    return command;
  });
  const flags = commands.flatMap(({ options }) => options.map(({ long }) => long));
  const unknownFlags = (sentence.match(/--[\w-]+/g) ?? []).filter((flag) => !flags.includes(flag));
  return commands.length === 0 ? ['no command'] : [...problems, ...unknownFlags];
}

test.each(ACTIONS.filter((action) => action !== 'show-log'))('the fix %s names a real command', (action) => {
  const sentences = new Set(OPTIONAL.map((optional) => describeFix({ action, ...REQUIRED, ...optional })));
  for (const sentence of sentences) expect(problemsIn(sentence), sentence).toEqual([]);
});

test('that check catches an unknown command, subcommand, argument or option', () => {
  const wrong = ['"waymark nap"', '"waymark run halt"', '"waymark doctor now"', '"waymark list --every"', 'Wait.'];
  expect(wrong.flatMap(problemsIn)).toEqual(['nap', 'run halt', 'doctor now', '--every', 'no command']);
});

test('a failed "model add" is told which option to correct, and not to edit a model that does not exist', () => {
  expect(describeFix({ action: 'edit-model', model: 'm', field: 'context', adding: true })).toBe(
    'Run "waymark model add" again with --context TOKENS.',
  );
});

test('a Windows path gets the quotes that cmd reads too, unless a shell would expand it in them', () => {
  const fixFor = (path) => describeFix({ action: 'ingest-file', path });
  expect(fixFor('C:\\My chats\\a.jsonl')).toContain('ingest "C:\\My chats\\a.jsonl"');
  expect(fixFor('C:\\$(calc)\\a.jsonl')).toContain("ingest 'C:\\$(calc)\\a.jsonl'");
});
