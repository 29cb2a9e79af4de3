import { expect } from 'vitest';
import { dictated, PRICES } from '../support/distilling';
import { scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

/** A person's machine with a clone of the shop at a path of its own, memory on, and a scripted model in the seat. */
export async function machine({ remote = 'git@example.com:acme/shop.git', prepare = (box) => box } = {}) {
  const box = waymark();
  box.git(box.project, 'init', '-q', '-b', 'main');
  box.git(box.project, 'remote', 'add', 'origin', remote);
  await prepare(box);
  const model = await scriptedModel(dictated);
  await box.data(['on']);
  const window = await box.window();
  const { call } = window;
  await window.request('models/add', { name: 'scripted', baseUrl: model.url, model: 'scripted-1', ...PRICES });
  await window.request('models/seat', { seat: 'primary', name: 'scripted' });
  return {
    ...box,
    model,
    call,
    remember: (name, body, more = {}) => call('notes/remember', { name, body, ...more }),
    extract: (file, text) => call('walk/extract', { input: { path: box.write(file, text) } }),
    bodies: async () => Object.fromEntries((await call('notes/list')).notes.map((note) => [note.name, note.body])),
  };
}

/** All that must be the same on every machine: the records, and what the version order makes of them. */
export async function stateOf({ call }) {
  const [, ...records] = (await call('notes/exportAll')).lines;
  // A footprint is a machine's own account of its notes' ids.
  const comparable = records.map((record) =>
    record.walk ? { ...record, walk: { ...record.walk, footprint: null } } : record,
  );
  return { records: comparable.sort((a, b) => (a.key < b.key ? -1 : 1)), notes: (await call('notes/export')).notes };
}

export async function expectSame(machines) {
  const [first, ...others] = await Promise.all(machines.map(stateOf));
  for (const other of others) expect(other).toEqual(first);
  return first;
}
