import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { PRESET_NAMES } from '../../sidecar/protocol/presets';
import { parseSeat } from '../../sidecar/models/seat-settings';
import { modelDistiller } from '../../sidecar/walker/model';
import { scratchFolder } from '../support/scratch';
import { scriptedModel } from '../support/scripted-model';
import { context, KEY, openModels, request, withModel } from './fixture';

const local = { name: 'm', baseUrl: 'http://127.0.0.1:9/v1', model: 'x' };
const keysSent = ({ requests }) => requests.map(({ headers }) => headers.authorization?.replace('Bearer ', ''));

function filesHolding(home: string, text: string) {
  const files = readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(home, path)).isFile(),
  );
  return files.filter((path) => readFileSync(join(home, path)).includes(text));
}

function nodeCommand(source: string) {
  const script = join(scratchFolder(), 'key.cjs');
  writeFileSync(script, source);
  return `"${process.execPath}" "${script}"`;
}

describe('models', () => {
  test.each(PRESET_NAMES)('the %s preset needs only an id', async (preset) => {
    const { models } = await openModels();
    const model = await models.add({ name: 'm', preset, model: 'x' });
    expect(model.protocol).toBe(preset === 'anthropic' ? 'anthropic' : 'openai');
    expect(model.key.source).toBe(preset === 'ollama' ? 'none' : 'env');
    expect(model.baseUrl).toContain(preset === 'ollama' ? 'localhost' : preset);
  });

  test("a provider's address brings its protocol, prices and window, which go when the address does", async () => {
    const { models } = await openModels();
    expect(
      await models.add({ name: 'm', baseUrl: 'https://api.anthropic.com/', model: 'claude-haiku-4-5' }),
    ).toMatchObject({
      protocol: 'anthropic',
      prices: { input: 1, output: 5, from: 'catalogue' },
      contextFrom: 'catalogue',
    });
    expect(await models.edit({ name: 'm', baseUrl: local.baseUrl })).toMatchObject({
      prices: null,
      contextFrom: 'assumed',
    });
  });

  test.each([
    { name: 'builtin' },
    { name: 'None' },
    { name: 'editor:gpt' },
    { name: 'two words' },
    { baseUrl: undefined },
    { model: undefined },
    { baseUrl: 'localhost:8080' },
    { baseUrl: `http://me:${KEY}@127.0.0.1/v1` },
    { baseUrl: `http://127.0.0.1/v1?key=${KEY}` },
    { priceIn: 1 },
    { contextTokens: 128 },
    { key: `${KEY}\nmore` },
    { keyEnv: KEY },
    { key: KEY, keyEnv: 'MY_KEY' },
  ])('refuses %o and stores nothing', async (fields) => {
    const { models, home } = await openModels();
    const refusal = { code: 'bad-usage', message: expect.not.stringContaining(KEY) };
    await expect(models.add({ ...local, ...fields })).rejects.toMatchObject(refusal);
    expect([await models.list(), filesHolding(home, KEY)]).toEqual([[], []]);
  });

  test('an edit changes only what it names, and null clears', async () => {
    const { models } = await openModels();
    await models.add({
      ...local,
      baseUrl: `${local.baseUrl}/chat/completions`,
      priceIn: 1,
      priceOut: 2,
      contextTokens: 9000,
    });
    await expect(models.add(local)).rejects.toThrow('already');
    const edited = await models.edit({ name: 'm', priceOut: 3 });
    expect(edited).toMatchObject({ ...local, prices: { input: 1, output: 3 }, contextTokens: 9000 });
    const cleared = await models.edit({ name: 'm', priceIn: null, priceOut: null, contextTokens: null });
    expect(cleared).toMatchObject({ prices: null, contextFrom: 'assumed' });
    await expect(models.edit({ name: 'other' })).rejects.toMatchObject({ code: 'not-found' });
  });
});

describe('keys', () => {
  test('a key sits in one owner-only file, never comes back, and goes with its model', async () => {
    const { models, home, distil } = await withModel({ key: KEY });
    await distil();
    expect(filesHolding(home, KEY)).toEqual(['keys.json']);
    if (process.platform !== 'win32') expect(statSync(join(home, 'keys.json')).mode & 0o777).toBe(0o600);
    expect(JSON.stringify([await models.list(), models.usage()])).not.toContain(KEY);
    models.remove('m');
    expect(filesHolding(home, KEY)).toEqual([]);
  });

  test('a blank key keeps it, and a new one replaces it even for a distiller in use', async () => {
    const { models, server, home } = await withModel({ key: KEY });
    const distiller = await modelDistiller(models, 'm');
    for (const key of [' \n', 'second\n']) {
      await models.edit({ name: 'm', key });
      await distiller.distil(request(), context());
    }
    expect(keysSent(server)).toEqual([KEY, 'second']);
    expect(filesHolding(home, KEY)).toEqual([]);
  });

  test('a key follows its model to another host only when told to', async () => {
    const { models, distil, server } = await withModel({ key: KEY });
    const other = await scriptedModel();
    await expect(models.edit({ name: 'm', baseUrl: other.url, key: '' })).rejects.toMatchObject({
      message: expect.stringContaining('keep the same key'),
      fix: { action: 'edit-model', model: 'm', field: 'key' },
    });
    await models.edit({ name: 'm', baseUrl: other.url, keyAction: 'keep' });
    await distil();
    await models.edit({ name: 'm', baseUrl: server.url, keyAction: 'remove' });
    await distil();
    expect([keysSent(other), keysSent(server)]).toEqual([[KEY], [undefined]]);
  });

  test("a preset's usual variable is not used at another address", async () => {
    const { models } = await withModel({ preset: 'openai' });
    expect(models.keyVariables()).toEqual([]);
  });

  test('a variable counts only once a client hands it over, and stays in memory', async () => {
    vi.stubEnv('MY_KEY', 'from-the-sidecar');
    const { models, distil, server, home } = await withModel({ keyEnv: 'MY_KEY' });
    await expect(distil()).rejects.toMatchObject({ code: 'model-login', message: expect.stringContaining('MY_KEY') });
    expect(models.keyVariables()).toEqual(['MY_KEY']);
    models.offerKeys({ MY_KEY: KEY });
    models.offerKeys({ MY_KEY: '' });
    await distil();
    expect([keysSent(server), filesHolding(home, KEY)]).toEqual([[KEY], []]);
    vi.unstubAllEnvs();
  });

  test('a command runs once, and again when its key is refused or old', async () => {
    const keyCommand = nodeCommand('console.log(`key-${process.pid}\\nlogin: me`)');
    const { models, distil, server, clock } = await withModel({ keyCommand }, [{}, { status: 401 }, {}]);
    await distil();
    await expect(distil()).rejects.toMatchObject({ code: 'model-login' });
    await distil();
    clock.now += 3_600_000;
    await distil();
    const sent = keysSent(server);
    expect(sent.map((key) => sent.indexOf(key))).toEqual([0, 0, 2, 3]);
    expect(sent[0]).toMatch(/^key-\d+$/);
    expect((await models.get('m')).key).toEqual({ source: 'command' });
  });

  test.each([`console.log('${KEY}'); console.error('${KEY}'); process.exit(3)`, ''])(
    'a command that gives no key makes no call, and its output is not repeated',
    async (source) => {
      const { distil, total } = await withModel({ keyCommand: nodeCommand(source) });
      await expect(distil()).rejects.toMatchObject({ code: 'model-login', message: expect.not.stringContaining(KEY) });
      expect(total().calls).toBe(0);
    },
  );
});

describe('seats', () => {
  test("hold a model, the built-in extractor, an editor's model or nothing", async () => {
    const { models } = await withModel({});
    expect(parseSeat(models.seats().primary).kind).toBe('none');
    models.setSeat('primary', 'editor:vendor/small');
    expect(models.setSeat('secondary', 'builtin')).toEqual({ primary: 'editor:vendor/small', secondary: 'builtin' });
    expect(parseSeat(models.seats().primary)).toMatchObject({ kind: 'editor', id: 'vendor/small' });
    expect(() => models.setSeat('primary', 'typo')).toThrow('no model "typo"');
    expect(() => models.setSeat('primary', 'editor:')).toThrow('editor:ID');
  });

  test('a seat whose model is removed is broken, and not empty', async () => {
    const { models } = await withModel({});
    models.setSeat('primary', 'm');
    expect(models.remove('m').brokenSeats).toEqual(['primary']);
    expect(parseSeat(models.seats().primary)).toEqual({ kind: 'model', name: 'm' });
    await expect(modelDistiller(models, 'm')).rejects.toMatchObject({
      fix: { action: 'choose-distiller', seat: 'primary' },
    });
  });
});
