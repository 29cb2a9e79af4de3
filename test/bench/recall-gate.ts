import { basename } from 'node:path';
import { modelFolder } from '../embedding/model';
import { CHATTER, STORES } from '../recall/gate-cases';
import { dataPath } from '../support/data';
import { messagesIn, promptsOf, realProjects } from './recall-corpus';
import { inSandbox, jsonLines, readLines, report } from './recall-support';

const RETRIEVERS = ['bm25', 'hybrid'];

const spoke = (results) => results.filter(({ block }) => block).length;
const cameFrom = (notes, conversation: string) =>
  notes.some(({ sources }) => sources.some(({ path = '' }) => basename(path, '.jsonl') === conversation));

async function withBuiltinAndEmbedder(work) {
  const folder = await modelFolder();
  await inSandbox(async (box) => {
    await box.data(['on']);
    await box.data(['seat', 'primary', 'builtin']);
    await box.data(['embedder', 'local', '--folder', folder]);
    await work(box);
  });
}

/** The whole path, from conversations through the built-in extractor to the block. */
export function decisions() {
  return withBuiltinAndEmbedder(async (box) => {
    const db = ['--db', 'decisions.sqlite'];
    await box.data(['ingest', dataPath('decisions', 'conversations'), ...db]);
    const reports = readLines(dataPath('decisions', 'queries.jsonl'));
    const unrelated = readLines(dataPath('decisions', 'unrelated.jsonl'));
    report('notes kept by the built-in extractor', String((await box.names(db)).length));

    for (const retriever of RETRIEVERS) {
      const inject = (rows) =>
        box.ask(
          ['inject', '--retriever', retriever, ...db],
          rows.map(({ query }) => query),
        );
      const blocks = (await inject(reports)).map(({ notes }, at) => ({
        held: cameFrom(notes, reports[at].conversation),
        old: reports[at].amends.some((conversation) => cameFrom(notes, conversation)),
        notes: notes.length,
      }));
      const held = blocks.filter((block) => block.held).length;
      const unamended = blocks.filter((block) => block.old && !block.held).length;
      const passed = spoke(await inject(unrelated));
      const row = (measure: string, ...rest: [string, { text: string; met: boolean }?]) =>
        report(`${retriever}: ${measure}`, ...rest);
      row('block holds a note or episode from the right conversation', `${held} of ${reports.length}`, {
        text: 'at least 12 of 14',
        met: held / reports.length >= 12 / 14,
      });
      row('a rule is given without its amendment', String(unamended), { text: 'never', met: unamended === 0 });
      row('unrelated prompts that pass the gate', `${passed} of ${unrelated.length}`, {
        text: 'at most 4 of 47',
        met: passed / unrelated.length <= 4 / 47,
      });
      row('notes in a block, mean', (blocks.reduce((sum, { notes }) => sum + notes, 0) / blocks.length).toFixed(1));
    }
  });
}

/** The gate on small model-labelled stores, and on real projects with their own prompts and each other's. */
export function gate() {
  return withBuiltinAndEmbedder(async (box) => {
    const tallies: Record<string, number[]> = {};
    const count = (measure: string, some: number, all: number) => {
      const [before, allBefore] = tallies[measure] ?? [0, 0];
      tallies[measure] = [before + some, allBefore + all];
    };
    const eachRetriever = async (db: string[], queries: string[], take) => {
      for (const name of RETRIEVERS) take(name, await box.ask(['inject', '--retriever', name, ...db], queries));
    };

    for (const [store, { notes, asks, elsewhere }] of Object.entries(STORES)) {
      const db = ['--db', `${store}.sqlite`];
      const rows = Object.entries(notes).map(([name, body]) => ({ name, body }));
      await box.data(['import', box.write('notes.jsonl', jsonLines(rows)), ...db]);
      await eachRetriever(db, [...asks.map(([ask]) => ask), ...elsewhere, ...CHATTER], (retriever, results) => {
        const right = asks.filter(([, wanted], at) => results[at].notes.some(({ name }) => name === wanted));
        count(`${retriever}: small stores, prompts that recall their note`, right.length, asks.length);
        const others = results.slice(asks.length);
        count(`${retriever}: small stores, other prompts that recall`, spoke(others), others.length);
      });
    }

    const projects = [];
    for (const path of realProjects()) projects.push({ path, prompts: promptsOf(await messagesIn(box, path)) });
    for (const [at, { path, prompts }] of projects.entries()) {
      const db = ['--db', `project-${at}.sqlite`];
      if ((await box.data(['ingest', dataPath(path), ...db])).created === 0) continue;
      const foreign = projects.flatMap((other) => (other.path === path ? [] : other.prompts));
      await eachRetriever(db, [...prompts, ...foreign], (retriever, results) => {
        const [own, others] = [results.slice(0, prompts.length), results.slice(prompts.length)];
        count(`${retriever}: real projects, their own prompts that recall`, spoke(own), own.length);
        count(`${retriever}: real projects, other projects' prompts that recall`, spoke(others), others.length);
      });
    }
    for (const [measure, [some, all]] of Object.entries(tallies).sort()) report(measure, `${some} of ${all}`);
  });
}
