import { expect } from 'vitest';
import { waymark } from '../support/waymark';

/** So that a loaded machine does not make a hook give up. The tests of giving up leave it out. */
export const PATIENT = { WAYMARK_HOOK_TIMEOUT_MS: '30000' };

/** A sandbox with memory on, and a way to fire an agent's hooks in it. */
export async function hooked({ seat = 'builtin', ...options } = {}) {
  const box = waymark(options);
  const { call } = await box.window('background');
  await call('projects/on');
  await call('models/seat', { seat: 'primary', name: seat });
  await call('config/set', { name: 'recall.deadlineMs', value: 30_000 });
  await call('config/set', { name: 'recall.time', value: false });

  const inputOf = (event, session, fields = {}) =>
    JSON.stringify({
      hook_event_name: event,
      session_id: session.id,
      transcript_path: session.path,
      cwd: box.project,
      ...fields,
    });

  /** Gives what the model and the person are shown. Whatever happens, the hook must exit 0 and keep stderr empty. */
  async function fire(event, session, { agent = 'claude-code', env = PATIENT, cli = undefined, ...fields } = {}) {
    const { code, stdout, stderr } = await box.run(['hook', agent], {
      input: inputOf(event, session, fields),
      env,
      cli,
    });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    const { systemMessage = '', hookSpecificOutput } = stdout === '' ? {} : JSON.parse(stdout);
    if (hookSpecificOutput) expect(hookSpecificOutput.hookEventName).toBe(event);
    return { context: hookSpecificOutput?.additionalContext ?? '', line: systemMessage };
  }

  return {
    box,
    call,
    fire,
    inputOf,
    bodies: async () => (await call('notes/list')).notes.map(({ body }) => body).join('\n'),
    doctor: async () =>
      (await box.data(['doctor'])).checks.flatMap(({ name, detail }) => (name === 'agents' ? detail : [])).join('\n'),
  };
}
