import { notesReply, scriptedModel } from './scripted-model';
import { waymark } from './waymark';

/** At these prices a scripted call, of 100 tokens in and 20 out, costs $0.0002. */
export const PRICES = { priceIn: 1, priceOut: 5 };

/** Answers with a note for each "name := body" in the new turns, so a test says what is filed in the conversation itself. */
export function dictated(request) {
  const notes = [...request.newTurns.matchAll(/([\w-]+) := ([^.]*\.)/g)];
  return notesReply(...notes.map(([, name, body]) => ({ name, body })));
}

/** A sandbox with memory on, a window open, and a scripted model in the Primary seat. */
export async function withModel({ steps = [dictated], model: fields = PRICES, before = () => {} } = {}) {
  const box = waymark();
  const model = await scriptedModel(...steps);
  before(box);
  const window = await box.window();
  await window.request('models/add', { name: 'scripted', baseUrl: model.url, model: 'scripted-1', ...fields });
  await window.request('models/seat', { seat: 'primary', name: 'scripted' });
  await box.data(['on']);
  let files = 0;
  return {
    box,
    model,
    window,
    call: window.call,
    /** Files a transcript's text as a conversation of its own. */
    extract: (text) => window.call('walk/extract', { input: { path: box.write(`talk-${++files}.jsonl`, text) } }),
    bodies: async () =>
      Object.fromEntries((await window.call('notes/list')).notes.map((note) => [note.name, note.body])),
  };
}
