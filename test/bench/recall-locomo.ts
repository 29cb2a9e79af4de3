import { readdirSync } from 'node:fs';
import { modelFolder } from '../embedding/model';
import { dataPath } from '../support/data';
import { PEERS } from './recall-peers';
import { inSandbox, readLines, report } from './recall-support';

const TARGETS = { bm25: 0.645, hybrid: 0.68 };

/** Recall@10: per query, the share of its evidence with a note in the top ten. */
export async function locomo() {
  const files = readdirSync(dataPath('locomo')).filter((name) => name.endsWith('.notes.jsonl'));
  const shares: Record<string, number[]> = {};
  const folder = await modelFolder();

  await inSandbox(async (box) => {
    for (const file of files) {
      const queries = readLines(dataPath('locomo', file.replace('.notes.', '.queries.')));
      const texts = queries.map(({ query }) => query);
      const score = (system: string, tops: string[][]) =>
        queries.forEach(({ evidence }, at) => {
          const found = evidence.filter((names) => names.some((name) => tops[at].includes(name)));
          (shares[system] ??= []).push(found.length / evidence.length);
        });

      const db = ['--db', `${file}.sqlite`];
      await box.data(['import', dataPath('locomo', file), ...db]);
      await box.data(['embedder', 'local', '--folder', folder, ...db]);
      for (const retriever of ['bm25', 'hybrid', 'vector']) {
        const results = await box.ask(['search', '--retriever', retriever, ...db], texts);
        const fallen = results.find(({ fallback }) => fallback);
        if (fallen) throw new Error(fallen.fallback);
        score(
          retriever,
          results.map(({ hits }) => hits.map(({ name }) => name)),
        );
      }
      const notes = readLines(dataPath('locomo', file));
      for (const [name, index] of Object.entries(PEERS)) score(name, texts.map(await index(notes)));
    }
  });

  for (const [system, all] of Object.entries(shares)) {
    const mean = all.reduce((sum, share) => sum + share) / all.length;
    const least = TARGETS[system];
    const target = least && { text: `at least ${least}`, met: mean >= least };
    report(`locomo recall@10 over ${all.length} queries, ${system}`, mean.toFixed(3), target);
  }
}
