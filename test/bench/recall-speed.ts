import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ranker } from '../../sidecar/ranking/ranker';
import { CHATTER, STORES } from '../recall/gate-cases';
import { embeddingWith, openIndexedStore, putNotes, wordModel } from '../recall/indexed-stores';
import { messagesIn, notesFrom, promptsOf } from './recall-corpus';
import { PEERS } from './recall-peers';
import { inSandbox, jsonLines, percentile, report } from './recall-support';

const TEXT = ['transcripts/claude-code', 'transcripts/codex', 'decisions/conversations'];
const WARM_UP_QUERIES = 60;
const COLD_STARTS = 5;
/** The peers take seconds for a query, so they get this many, spread evenly by length. */
const PEER_QUERIES = 20;

const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

async function timesOf<Item>(items: Item[], work: (item: Item) => unknown) {
  const times: number[] = [];
  for (const item of items) {
    const start = performance.now();
    await work(item);
    times.push(performance.now() - start);
  }
  return times;
}

/** A whole `waymark inject` with no sidecar running, and that sidecar's memory after many more prompts. */
export function cold() {
  return inSandbox(async (box) => {
    const messages = await messagesIn(box, ...TEXT);
    const notes = notesFrom(messages, 10_000);
    await box.data(['import', box.write('notes.jsonl', jsonLines(notes))]);
    const [recalls, starts] = [[], []];
    for (const { body } of notes.slice(0, COLD_STARTS)) {
      await box.stop();
      starts.push(...(await timesOf([0], () => box.data(['embedder']))));
      await box.stop();
      const recallOne = async () => {
        if (!(await box.data(['inject', '--query', body])).block) throw new Error('Nothing was recalled');
      };
      recalls.push(...(await timesOf([0], recallOne)));
    }
    const median = percentile(recalls, 0.5);
    report(`first recall after a cold start, 10,000 notes, median of ${COLD_STARTS}`, ms(median), {
      text: 'under 500 ms',
      met: median < 500,
    });
    report('of which starting the command and the sidecar', ms(percentile(starts, 0.5)));

    const prompts = promptsOf(messages).slice(0, 200);
    await box.ask(['inject'], prompts);
    const { pid } = await box.data(['status']);
    const megabytes = (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6;
    report(`sidecar memory, 10,000 notes, after ${prompts.length} prompts`, `${megabytes.toFixed(0)} MB`, {
      text: 'under 150 MB',
      met: megabytes < 150,
    });
  });
}

/** Search in this process, as the peers' is, from a prompt's text to its ten best notes. */
export async function speed() {
  const { messages, prompts } = await inSandbox(async (box) => ({
    messages: await messagesIn(box, ...TEXT),
    prompts: promptsOf(await messagesIn(box, 'transcripts/claude-code')).sort((a, b) => a.length - b.length),
  }));
  const notes = notesFrom(messages, 100_000);
  const few = Array.from(
    { length: PEER_QUERIES },
    (_, at) => prompts[Math.floor(((at + 0.5) * prompts.length) / PEER_QUERIES)],
  );
  const ours = await ownSpeed(notes, prompts, few);
  report(`p95 on ${few.length} of those prompts, Waymark`, ms(ours));
  for (const [name, index] of Object.entries(PEERS)) {
    const theirs = percentile(await timesOf(few, await index(notes)), 0.95);
    report(`p95 on the same prompts, ${name}`, ms(theirs));
    const target = name === 'MiniSearch' ? { text: '100 times', met: theirs / ours >= 100 } : undefined;
    report(`Waymark is faster than ${name} by`, `${(theirs / ours).toFixed(0)} times`, target);
  }
}

/** Gives the lexical p95 on the few prompts. */
async function ownSpeed(notes, prompts: string[], few: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  const indexed = await openIndexedStore(folder, notes);
  try {
    // The real model would take an hour over these notes. The search costs the same on any vectors of its length.
    const embedding = embeddingWith(wordModel(384));
    const ranker = new Ranker(embedding, Date.now);
    const p95 = async (texts: string[], retriever: 'bm25' | 'hybrid', how: 'search' | 'searchAndGate' = 'search') => {
      const ask = async (text: string) => {
        const { fallback } = await ranker[how]([indexed], { text, retriever }, 10);
        if (fallback) throw new Error(fallback);
      };
      await timesOf(prompts.slice(0, WARM_UP_QUERIES), ask);
      return percentile(await timesOf(texts, ask), 0.95);
    };
    report(`lexical p95, 100,000 notes, ${prompts.length} real prompts`, ms(await p95(prompts, 'bm25')));
    report('the same with the gate', ms(await p95(prompts, 'bm25', 'searchAndGate')));
    const ours = await p95(few, 'bm25');
    await gateAtSize(ranker, indexed);
    await embedding.embedAll([indexed], new AbortController().signal);
    const hybrid = await p95(prompts, 'hybrid');
    report('hybrid p95, 100,000 notes, stand-in vectors', ms(hybrid), { text: 'under 25 ms', met: hybrid < 25 });
    return ours;
  } finally {
    indexed.store.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The small stores' notes among 100,000 others, many of which are on the same subjects. */
async function gateAtSize(ranker, indexed) {
  const { shop, service } = STORES;
  putNotes(
    indexed.store,
    Object.entries({ ...shop.notes, ...service.notes }).map(([name, body]) => ({ name, body })),
  );
  const row = async (measure: string, cases: string[][]) => {
    let count = 0;
    for (const [text, wanted] of cases) {
      const { hits } = await ranker.searchAndGate([indexed], { text, retriever: 'bm25' });
      count += Number(hits.some(({ name, relevant }) => relevant && name === (wanted ?? name)));
    }
    report(`gate at 100,000 notes, ${measure}`, `${count} of ${cases.length}`);
  };
  await row('prompts that recall their planted note', [...shop.asks, ...service.asks]);
  await row(
    'prompts on other subjects that recall',
    [...shop.elsewhere, ...service.elsewhere].map((text) => [text]),
  );
  await row(
    'chatter that recalls',
    CHATTER.map((text) => [text]),
  );
}
