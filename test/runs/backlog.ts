import { expect } from 'vitest';
import { claudeSession } from '../support/conversations';
import { dictated, withModel } from '../support/distilling';

export const hanging = (request) => ({ text: dictated(request), hang: true });

/** Steps that give `reply` for the conversations with these numbers. */
export const failing = (numbers, reply) => [
  (request) => (numbers.some((number) => request.newTurns.includes(`note-${number} `)) ? reply : dictated(request)),
];

/** A project that owes some conversations, a day apart, of which number N dictates the note "note-N". */
export async function withBacklog(count, options = {}) {
  const sessions = [];
  const before = (box) => {
    for (let number = 1; number <= count; number++) {
      const date = new Date(Date.UTC(2026, 2, number)).toISOString();
      sessions.push(claudeSession(box, { date }).turn(`note-${number} := Fact ${number}.`));
    }
  };
  const setup = await withModel({ before, ...options });
  const state = async () => (await setup.call('run/status')).run;
  const ended = async () => {
    await expect.poll(state).toMatchObject({ active: false });
    return state();
  };
  return {
    ...setup,
    sessions,
    state,
    ended,
    /** Starts or continues a run, and gives its state once it has ended. */
    finish: (method, params = {}) => setup.call(method, params).then(ended),
    /** The number of the conversation in each call so far. */
    taken: () => setup.model.requests.map((request) => Number(/note-(\d+)/.exec(request.newTurns)[1])),
  };
}
