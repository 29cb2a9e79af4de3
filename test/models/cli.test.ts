import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { notesReply, scriptedModel, type Step } from '../support/scripted-model';
import { waymark } from '../support/waymark';
import { KEY, NOTE } from './fixture';

const TALK = [
  { role: 'user', content: 'We are moving the job queue to RabbitMQ 3.13.' },
  { role: 'assistant', content: 'Understood.' },
];
const transcript = { input: TALK.map((message) => `${JSON.stringify(message)}\n`).join('') };
const EXTRACT = ['extract', '--input', '-'];

/** A sandbox with a model "m" at a scripted endpoint. */
async function withModel(flags: string[], steps: Step[] = [notesReply(NOTE)], options = {}) {
  const server = await scriptedModel(...steps);
  const box = waymark();
  const added = await box.run(['model', 'add', 'm', '--base-url', server.url, '--model', 'small-1', ...flags], options);
  expect(added.code).toBe(0);
  const keysSent = () => server.requests.map(({ headers }) => headers.authorization?.replace('Bearer ', ''));
  return { ...box, server, added, keysSent };
}

describe('waymark model', () => {
  test.each(['openai', 'anthropic'])(
    'adds, tests and seats an %s endpoint, which then files notes',
    async (protocol) => {
      const flags = [
        '--protocol',
        protocol,
        '--key-stdin',
        '--price-in',
        '2',
        '--price-out',
        '10',
        '--context',
        '32000',
      ];
      const { run, data, names, keysSent } = await withModel(flags, undefined, { input: `${KEY}\n` });
      expect((await run(['model', 'test', 'm'])).stdout).toMatch(/took 1 note.*\$0\.0004/s);
      expect(await names()).toEqual([]);

      await data(['seat', 'primary', 'm']);
      const tally = await data(EXTRACT, transcript);
      expect(tally).toMatchObject({
        created: 1,
        calls: 1,
        tokens: { input: 100, output: 20 },
        usd: expect.closeTo(0.0004, 9),
      });
      expect(await names()).toEqual(['queue']);
      expect(keysSent()).toEqual([KEY, KEY]);
      expect((await run(['model', 'list'])).stdout).toMatch(/m \(primary seat\).*stored.*32,000 tokens.*\$2 in/s);
    },
  );

  test('never shows or logs a key, even one that the server echoes', async () => {
    const steps = [{ status: 403, error: `Bad token ${KEY}` }];
    const { run, added, home } = await withModel(['--key-stdin'], steps, { input: KEY });
    const failed = await run(['model', 'test', 'm']);
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('waymark model edit m --key-stdin') });
    const outputs = [added, failed, await run([...EXTRACT, '--distiller', 'm', '--json'], transcript)];
    for (const command of ['model list', 'usage', 'status', 'doctor', 'config get']) {
      outputs.push(await run([...command.split(' '), '--json']));
    }
    expect(JSON.stringify(outputs) + readFileSync(join(home, 'sidecar.log'), 'utf8')).not.toContain(KEY);
  });

  test('an edit keeps a blank key, clears a figure, and will not carry the key to another host unasked', async () => {
    const flags = ['--key-stdin', '--price-in', '1', '--price-out', '1'];
    const { data, error, keysSent } = await withModel(flags, undefined, { input: KEY });
    const edit = ['model', 'edit', 'm'];
    const edited = await data([...edit, '--key-stdin', '--price-in', 'none', '--price-out', 'none'], { input: '\n' });
    expect(edited).toMatchObject({ prices: null, key: { source: 'file' } });
    await data(['model', 'test', 'm']);
    expect(keysSent()).toEqual([KEY]);

    const other = await scriptedModel();
    expect(await error([...edit, '--base-url', other.url])).toMatchObject({ exit: 2, code: 'bad-usage' });
    expect((await data([...edit, '--base-url', other.url, '--keep-key'])).key.source).toBe('file');
    expect((await data([...edit, '--no-key'])).key.source).toBe('none');
  });

  test('a variable is handed over by whichever command has it, and a restart forgets it', async () => {
    const { data, error, stop, keysSent } = await withModel(['--key-env', 'MY_KEY'], undefined, {
      env: { MY_KEY: KEY },
    });
    await data(['model', 'test', 'm']);
    await stop();
    expect(await error(['model', 'test', 'm'])).toMatchObject({ exit: 1, code: 'model-login' });
    await data(['model', 'test', 'm'], { env: { MY_KEY: 'second' } });
    expect(keysSent()).toEqual([KEY, 'second']);
  });

  test('warns of a variable that is not set', async () => {
    expect((await withModel(['--key-env', 'MY_KEY'])).added.stderr).toContain('MY_KEY is not set');
  });

  test('takes a key from a command, which it does not show', async () => {
    const { run, data, keysSent } = await withModel(['--key-command', `echo ${KEY}`]);
    await data(['model', 'test', 'm']);
    expect(keysSent()).toEqual([KEY]);
    expect((await run(['model', 'list', '--json'])).stdout).not.toContain(KEY);
  });

  test('a failed call marks no turn', async () => {
    const { data, error, server } = await withModel([], ['I cannot help with that.']);
    const extract = [...EXTRACT, '--distiller', 'm'];
    expect(await error(extract, transcript)).toMatchObject({ exit: 1, code: 'bad-model-output' });
    server.script(notesReply(NOTE));
    expect(await data(extract, transcript)).toMatchObject({ created: 1 });
  });

  test('removing a seated model warns, and does not move the work to the Secondary seat', async () => {
    const { run, data, error, names } = await withModel([]);
    await data(['seat', 'primary', 'm']);
    await data(['seat', 'secondary', 'builtin']);
    expect((await run(['model', 'remove', 'm'])).stderr).toContain('waymark seat primary NAME');
    expect(await error(EXTRACT, transcript)).toMatchObject({ exit: 1, message: expect.stringContaining('"m"') });
    expect(await names()).toEqual([]);
  });

  test('refuses bad usage and unknown names', async () => {
    const { error, data } = waymark();
    for (const flags of ['--model x', '--preset nope --model x', '--preset ollama --model x --price-in cheap']) {
      expect(await error(['model', 'add', 'm', ...flags.split(' ')])).toMatchObject({ exit: 2, code: 'bad-usage' });
    }
    expect(await error(['seat', 'primary', 'm'])).toMatchObject({ exit: 1, code: 'not-found' });
    expect(await data(['seat', 'secondary', 'editor:small'])).toEqual({ primary: 'none', secondary: 'editor:small' });
  });
});

describe('waymark usage', () => {
  test('labels estimates, and gives no dollar figure without a price', async () => {
    const { run, data } = await withModel([], [{ usage: null }]);
    expect((await run(['usage'])).stdout).toContain('No model calls.');
    await data([...EXTRACT, '--distiller', 'm'], transcript);
    const { stdout } = await run(['usage']);
    expect(stdout).toMatch(/^\d{4}-\d\d-\d\d +1 .*^shop +1 .*^m +1 [^\n]*no price \(estimated\)/ms);
    expect(stdout).not.toContain('$');
  });

  test('still bills a call that was in flight when the sidecar was killed', async () => {
    const { data, start, server } = await withModel(['--price-in', '2', '--price-out', '10'], [{ hang: true }]);
    const { pid } = await data(['status']);
    const { done } = start([...EXTRACT, '--distiller', 'm'], transcript);
    await expect.poll(server.hanging).toBe(1);
    process.kill(pid, 'SIGKILL');
    await done;
    const { total } = await data(['usage', '--days', '2']);
    expect(total).toMatchObject({ calls: 1, estimated: true });
    expect(total.usd).toBeGreaterThan(0);
  });
});
