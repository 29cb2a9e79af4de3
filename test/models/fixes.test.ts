import { expect, test } from 'vitest';
import { scriptedModel } from '../support/scripted-model';
import { context, KEY, openModels, withModel } from './fixture';

const VALID = { name: 'm', baseUrl: 'http://127.0.0.1:1/v1', model: 'small-1' };

test.each([
  ['address', { baseUrl: 'localhost' }],
  ['address', { baseUrl: 'http://me:secret@127.0.0.1:1' }],
  ['modelId', { model: '' }],
  ['key', { key: 'two words' }],
  ['key', { key: KEY, keyEnv: 'MY_KEY' }],
  ['key', { keyEnv: KEY }],
  ['context', { contextTokens: 100 }],
  ['context', { contextTokens: 8000.5 }],
  ['prices', { priceIn: 1 }],
  ['prices', { priceIn: -1, priceOut: 1 }],
])('a bad %s is named in the fix of an add and of an edit: %j', async (field, bad) => {
  const { models } = await openModels();
  const fix = { action: 'edit-model', model: 'm', field };
  await expect(models.add({ ...VALID, ...bad })).rejects.toHaveProperty('fix', { ...fix, adding: true });
  await models.add(VALID);
  await expect(models.edit({ name: 'm', ...bad })).rejects.toHaveProperty('fix', fix);
});

test('a bad, reserved or taken name is named in the fix', async () => {
  const { models } = await openModels();
  await models.add(VALID);
  for (const name of ['two words', 'builtin', 'm']) {
    await expect(models.add({ ...VALID, name })).rejects.toMatchObject({ fix: { model: name, field: 'name' } });
  }
});

test.each([
  ['key', { key: KEY }],
  ['key', { keyEnv: 'UNSET_KEY' }],
  ['keyCommand', { keyCommand: 'exit 3' }],
])('a refused or missing key points at %s: %j', async (field, source) => {
  const { distil } = await withModel(source, [{ status: 401 }]);
  await expect(distil()).rejects.toHaveProperty('fix', { action: 'edit-model', model: 'm', field });
});

test('a borrowed model that refuses its key asks for a seat, since it cannot be edited', async () => {
  const { models } = await openModels();
  const { url } = await scriptedModel({ status: 401 });
  const caller = await models.borrowedCaller({ name: 'lent', protocol: 'openai', baseUrl: url, model: 'x', key: KEY });
  const call = caller.call(context(), (ask) => ask({ system: 'Hello', messages: [], maxOutputTokens: 10 }));
  await expect(call).rejects.toMatchObject({ code: 'model-login', fix: { action: 'choose-distiller' } });
});
