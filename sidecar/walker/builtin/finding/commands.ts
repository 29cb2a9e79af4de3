import type { Message } from '../../../transcripts/transcript';
import type { ParsedTurn } from '../reading/exchange';
import { has } from '../reading/phrases';
import type { NoteCandidate } from './finding';
import { routinesIn, type Job, type Routine } from './shell';

const PURPOSE: Record<Job, string> = {
  test: 'Run the tests',
  typecheck: 'Check types',
  format: 'Format the code',
  lint: 'Lint the code',
  check: 'Run the checks',
  build: 'Build the project',
  migrate: 'Run the migrations',
  install: 'Install the dependencies',
  run: 'Start the app',
};

const INSTALLS_ITSELF = /^(?:make|cargo|go|mvn) |\btool install\b| \.$/;

const SUCCESS = has('pass(?:es|ed|ing)?, green, succe(?:eds|eded|ssful(?:ly)?), clean(?:ly)?, no (?:errors|issues)');
const FAILURE = has("(?<!no |0 )(?:fail(?:s|ed|ing|ures?)?|errors?), not found, (?:don't|doesn't|didn't|not) pass");
/** Of a longer spell of work only the end is searched, so that one turn cannot hold up a recall. */
const MOST_STEPS = 600;
const VERDICT_CHARS = 160;
/** How far ahead of a call the assistant's word on its outcome is looked for. */
const VERDICT_STEPS = 3;

/** The routine jobs that the step at an index was seen to finish. */
export function succeededAt(steps: Message[], index: number): Routine[] {
  const call = steps[index]?.call;
  if (call?.ok !== true || call.command === undefined) return [];
  const next = steps.slice(index + 1, index + 1 + VERDICT_STEPS).find((step) => step.role === 'assistant');
  const verdict = next?.text.slice(0, VERDICT_CHARS) ?? '';
  const vouched = SUCCESS.test(verdict) && !FAILURE.test(verdict);
  return routinesIn(call.command).filter((routine) => !routine.masked || vouched);
}

/** How the project is built, tested, linted and run, from the commands that succeeded. */
export function findCommands({ steps, number }: ParsedTurn): NoteCandidate[] {
  const from = steps.length - MOST_STEPS;
  const routines = steps.flatMap((_, index) => (index < from ? [] : succeededAt(steps, index)));
  const distinct = new Map(routines.map((routine) => [routine.command, routine]));
  return [...distinct.values()].map((routine) => routineFinding(routine, number));
}

export function routineFinding({ job, command }: Routine, turn: number): NoteCandidate {
  const variant = new RegExp(`\\b${job}[:_-]([a-z\\d]+)`).exec(command)?.[1];
  const aim = job === 'install' && INSTALLS_ITSELF.test(command) ? 'Install the project' : PURPOSE[job];
  const purpose = variant ? `${aim} (${variant})` : aim;
  return {
    form: 'command',
    kind: 'procedure',
    title: [job, variant, 'command'].filter(Boolean).join(' '),
    body: `${purpose} with \`${command}\`.`,
    cues: `How to ${purpose.toLowerCase()}`,
    turns: [turn],
  };
}
