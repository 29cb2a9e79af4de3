import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { MEMORY_FORMAT } from '../../../sidecar/store/memory-format';
import { openStore } from '../../../sidecar/store/open';
import { takeMissedOffer } from '../../../sidecar/walker/reread/missed-turns';
import { PRICES } from '../../support/distilling';
import { notesReply, scriptedModel } from '../../support/scripted-model';
import { waymark } from '../../support/waymark';

/** `home` is as 0.1.0 left it after its extractor filed `history`. One rollout has been compressed since. */
const FIXTURES = resolve('test/formats/missed/fixtures');

async function upgraded() {
  const box = waymark();
  cpSync(join(FIXTURES, 'home'), box.home, { recursive: true });
  const [id] = readdirSync(join(box.home, 'projects'));
  async function inStore(work) {
    const store = await openStore(join(box.home, 'projects', id, 'store.sqlite'), MEMORY_FORMAT);
    const result = store.transact(() => work(store));
    store.close();
    return result;
  }
  await inStore((store) =>
    store.run(`UPDATE conversations SET path = replace(path, '/tmp/waymark-fixture', ?)`, [FIXTURES]),
  );
  const data = (...args) => box.data([...args, '--project', id]);
  const bodies = async (...args) => (await data('list', ...args)).notes.map(({ body }) => body).join('\n');
  return { box, data, bodies, inStore };
}

test('with the extractor, filed conversations gain their plans, answers and commands for free', async () => {
  const { box, data, bodies } = await upgraded();
  await expect.poll(bodies).toMatch(/Use Postmark as the mailer/);
  expect(await bodies()).toMatch(/pnpm test/);
  expect(await bodies()).toMatch(/Use Sidekiq as the queue/);
  expect(await bodies('--kind', 'episode')).toMatch(/ledger table/);
  expect(await data('status')).toMatchObject({ owed: 0, attention: [] });
  expect((await data('history', 'search', 'vouchers')).conversations).toMatchObject([{ id: 'plan' }]);
  expect((await data('history', 'search', 'Sidekiq')).conversations).toMatchObject([
    { title: 'Plan partial refunds.' },
  ]);
  expect(
    JSON.stringify(await data('history', 'show', 'work')).match(/"text":"Which queue should we use\?"/g),
  ).toHaveLength(1);
  expect(JSON.stringify(await data('history', 'show', 'asked'))).not.toContain('#question-');

  // Codex's copy of an older conversation had taken the note back, and had stored a tool's output.
  expect((await data('show', 'database')).body).toMatch(/MySQL 8/);
  await box.stop();
  const files = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes('salaries'))).toEqual([]);
});

test('with a model, nothing is paid until the person takes up the priced offer', async () => {
  const { box, data, bodies, inStore } = await upgraded();
  const model = await scriptedModel(() => notesReply({ name: 'refunds', body: 'Refunds are rows of a ledger.' }));
  const window = await box.window();
  await window.request('models/add', { name: 'scripted', baseUrl: model.url, model: 'scripted-1', ...PRICES });
  await window.request('models/seat', { seat: 'primary', name: 'scripted' });

  const attention = async () => (await data('status')).attention.filter(({ code }) => code === 'missed');
  const offer = { message: expect.stringMatching(/2 filed conversations.*\$/), fix: { action: 'ingest-missed' } };
  await expect.poll(attention).toMatchObject([offer]);
  expect(await bodies('--kind', 'episode')).toMatch(/ledger table/);
  expect(await data('ingest')).toMatchObject({ ingested: 0, owed: 0 });
  expect(model.requests).toEqual([]);
  await box.stop();
  expect(await inStore((store) => [takeMissedOffer(store), takeMissedOffer(store)])).toMatchObject([[offer], []]);

  expect(await data('ingest', '--missed')).toMatchObject({ ingested: 2, owed: 0, calls: 2 });
  expect(model.requests.map(({ newTurns }) => newTurns).join()).toMatch(/approved[^]*ledger table[^]*vouchers/);
  expect(await bodies()).toMatch(/rows of a ledger/);
  expect(await attention()).toEqual([]);
  expect(await data('ingest', '--missed')).toMatchObject({ ingested: 0 });

  await data('run', 'undo');
  expect(await data('ingest', '--missed', '--dry-run')).toMatchObject({ conversations: 2 });
  expect(await data('status')).toMatchObject({ owed: 0 });
});
