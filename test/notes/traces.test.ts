import { expect, onTestFinished, test } from 'vitest';
import { eraseNote } from '../../sidecar/notes/erase-note';
import { findNote } from '../../sidecar/notes/note-storage';
import { TraceFinder } from '../../sidecar/notes/trace-finder';
import { RecallLogs } from '../../sidecar/recall/log/recall-logs';
import { openIndexedStore, putNotes } from '../recall/indexed-stores';
import { scratchFolder } from '../support/scratch';

const SECRET = 'The vault sits behind the zanzibar mural.';

/** Searches for the secret's traces, lets `meanwhile` be written, and then erases it. */
async function forgetAfter(meanwhile) {
  const { store } = await openIndexedStore(scratchFolder(), [
    { name: 'secret', body: SECRET, conversation: 'talk' },
    { name: 'sibling', body: 'Builds run nightly.', cues: 'zanzibar cron', conversation: 'talk' },
    { name: 'echo', body: `Remember: ${SECRET}` },
    { name: 'walrus', body: 'Walruses guard the harbour gate.' },
    ...Array.from({ length: 250 }, (_, at) => ({ name: `plain-${at}`, body: `Item ${at} is in the vault.` })),
  ]);
  onTestFinished(() => store.close());
  const traces = new TraceFinder(store);
  const { similarNotes } = await traces.before(['secret'], () => {
    putNotes(store, meanwhile);
    return store.erase(() => eraseNote(store, 'secret', undefined, traces));
  });
  return { echoes: similarNotes.sort(), cuesOf: (name) => findNote(store, name).cues };
}

test('forgetting finds the traces that were there before its search, and those written since', async () => {
  const { echoes, cuesOf } = await forgetAfter([
    { name: 'late-echo', body: SECRET },
    { name: 'late-sibling', body: 'Tests run hourly.', cues: 'mural timer', conversation: 'talk' },
  ]);
  expect(echoes).toEqual(['echo', 'late-echo']);
  expect(['sibling', 'late-sibling'].map(cuesOf)).toEqual(['cron', 'timer']);
});

test('a note that changed since the search is looked for again', async () => {
  const { echoes } = await forgetAfter([{ name: 'secret', body: 'Walruses guard the harbour gate.' }]);
  expect(echoes).toEqual(['echo', 'walrus']);
});

test('forgetting blanks the prompts that repeat the note, whether logged before its search or since', async () => {
  const { store } = await openIndexedStore(scratchFolder(), [{ name: 'secret', body: SECRET }]);
  onTestFinished(() => store.close());
  const logs = new RecallLogs(scratchFolder());
  const rest = { at: '2026-01-05T10:00:00.000Z', project: 'p', event: 'prompt', outcome: 'nothing', shadow: false };
  const log = (id, query) =>
    logs.of('p').append({ id, ...rest, query, notes: [], passedOver: [], block: '', budgetBytes: 0, elapsedMs: 0 });
  log('1', SECRET);
  log('2', 'When do builds run?');
  const traces = new TraceFinder(store, () => [logs.quotes()]);
  await traces.before(['secret'], () => {
    log('3', `So: ${SECRET}`);
    store.erase(() => logs.noteForgotten(eraseNote(store, 'secret', undefined, traces)));
  });
  expect(logs.of('p').read(9)).toMatchObject([{ query: '' }, { query: 'When do builds run?' }, { query: '' }]);
});
