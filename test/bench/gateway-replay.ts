import { PATHS } from '../gateway/upstream';
import { prefixCache, PRICES } from './gateway-cache';
import { bodyOf, sharedSessions, SYSTEM } from './gateway-sessions';
import { printFirstBytes } from './gateway-stopwatch';
import { verdict } from './measure';

const ARMS = ['no memory', 'naive injection', 'gateway'];
const HEADERS = { authorization: 'Bearer bench', 'content-type': 'application/json' };
const isAbout50kB = ({ length }) => length >= 40_000 && length <= 60_000;
const share = ({ cached, input }) => (100 * cached) / input;

/**
 * Replays the shared transcripts three ways. Memory is what the built-in extractor files from all of them, so prompts
 * find more notes than in real use. No request names its conversation, so the gateway goes by the prefix.
 */
export async function replay({ box, call, upstream, watch }, limit) {
  const all = await sharedSessions();
  const sessions = all.filter((_, at) => at % Math.ceil(all.length / Math.min(limit, all.length)) === 0);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['ingest', ...sessions.map(({ path }) => path)]);
  await box.data(['seat', 'primary', 'none']);

  const rows = new Map();
  const timed = { all: [], 'tool results': [], 'new prompts': [] };
  let compactions = 0;
  upstream.answer = () => ({});
  for (const { wire, requests } of sessions) {
    const caches = ARMS.map(() => prefixCache(wire));
    const naiveBlocks = new Map();
    for (const { history, prompt, compacted, at } of requests) {
      const isNew = !naiveBlocks.has(prompt);
      if (isNew)
        naiveBlocks.set(prompt, (await call('recall/inject', { queries: [prompt], start: true })).results[0].block);
      const plain = bodyOf(wire, history);
      const bytes = Buffer.from(JSON.stringify(plain));
      const { times, sent } = await watch.time(PATHS[wire], bytes, HEADERS);
      for (const kind of isAbout50kB(bytes) ? ['all', isNew ? 'new prompts' : 'tool results'] : [])
        timed[kind].push(times);
      const { body, raw } = sent;
      const bodies = [plain, bodyOf(wire, history, { system: `${SYSTEM}\n${naiveBlocks.get(prompt)}` }), body];
      const withNotes = [false, naiveBlocks.get(prompt) !== '', raw.includes('<waymark-memory>')];
      compactions += Number(compacted);
      for (const [index, arm] of ARMS.entries()) {
        const { extended, ...bill } = caches[index](bodies[index], at);
        const counts = {
          requests: 1,
          withNotes: Number(withNotes[index]),
          broken: Number(!extended && !compacted),
          ...bill,
        };
        for (const key of [`all: ${arm}`, `${wire}: ${arm}`]) {
          const row = rows.get(key) ?? {};
          for (const [name, value] of Object.entries(counts)) row[name] = (row[name] ?? 0) + value;
          rows.set(key, row);
        }
      }
    }
  }

  const { notes } = await call('notes/list');
  const { fallbacks } = (await call('gateway/usage')).total;
  console.log(
    `Replay figures, from a simulated prefix cache and no provider: ${sessions.length} conversations, ${notes.length} notes.`,
  );
  console.log(
    `Four characters a token. A million cost $${PRICES.input}, or $${PRICES.cached} cached, or $${PRICES.written} written.`,
  );
  console.table(
    Object.fromEntries(
      [...rows]
        .sort(([a], [b]) => a.split(':')[0].localeCompare(b.split(':')[0]))
        .map(([name, row]) => [
          name,
          {
            requests: row.requests,
            'with notes': row.withNotes,
            'prefix broken': row.broken,
            'input tokens': row.input,
            'cached %': Number(share(row).toFixed(2)),
            'input $': Number(row.usd.toFixed(2)),
          },
        ]),
    ),
  );
  const [none, , ours] = ARMS.map((arm) => rows.get(`all: ${arm}`));
  console.log(
    `Every request extends the one before, except after ${compactions} compactions (${fallbacks} fallbacks): ${verdict(ours.broken === 0 && ours.withNotes > 0)}`,
  );
  console.log(`Cached share within one point of no memory, or better: ${verdict(share(ours) >= share(none) - 1)}`);
  printFirstBytes('on the replayed requests of 40 to 60 kB', timed);
}
