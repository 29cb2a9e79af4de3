import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { dataPath } from '../support/data';
import { inScratchHome, modelFromOwnHome, type BenchHome } from './distil-home';
import { jsonLines } from './recall-support';
import { labelsOf, needsIn, states, talkProjects } from './talk-labels';

const HELP = `npm run bench -- talks [PROJECT...] [--model NAME] [--notes] [--save DIR]

  PROJECT        A folder of $WAYMARK_DATA/talks. The default is all of them
  --model NAME   "builtin" (the default), or a model in your Waymark home, whose calls are paid for
  --notes        Print each note, marked "+" if it states a labelled fact
  --save DIR     Keep the notes as they stood after each conversation, for "gate-fit"`;

const STATED_KINDS = ['decision', 'constraint', 'preference', 'fact'];

interface Options {
  notes?: boolean;
  save?: string;
}

/** Files a project's conversations in order. Before each, it asks for the block of every prompt that needed a fact. */
async function score({ waymark }: BenchHome, folder: string, { notes: printNotes, save }: Options) {
  const labels = labelsOf(folder);
  const stages = [];
  let [needed, handed, blockBytes] = [0, 0, 0];
  for (const name of readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .sort()) {
    for (const { prompt, label } of needsIn(folder, name)) {
      const { block } = await waymark('inject', '--start', `--query=${prompt}`);
      needed++;
      blockBytes += Buffer.byteLength(block);
      if (block.split(/\n(?=- )/).some((entry: string) => states(entry, label))) handed++;
    }
    await waymark('ingest', join(folder, name));
    if (save) stages.push({ after: name, notes: (await waymark('list')).notes });
  }
  if (save) {
    mkdirSync(save, { recursive: true });
    writeFileSync(join(save, `${basename(folder)}.jsonl`), jsonLines(stages));
  }
  const notes: { kind: string; body: string }[] = (await waymark('list')).notes;
  const isLabelled = ({ body }) => labels.some((label) => states(body, label));
  if (printNotes) for (const note of notes) console.log(`${isLabelled(note) ? '+' : '-'} ${note.kind}: ${note.body}`);
  const stated = notes.filter(({ kind }) => STATED_KINDS.includes(kind));
  const firm = labels.filter((label) => label.firm && !label.until);
  const kept = firm.filter((label) => notes.some(({ body }) => states(body, label)));
  return {
    kept: kept.length,
    firm: firm.length,
    labelled: stated.filter(isLabelled).length,
    notes: stated.length,
    handed,
    needed,
    blockBytes,
  };
}

/** Scores a distiller on real people's conversations, through the built command line. */
export async function talks(args: string[]): Promise<void> {
  const options = {
    help: { type: 'boolean' },
    model: { type: 'string' },
    notes: { type: 'boolean' },
    save: { type: 'string' },
  } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const { model: name = 'builtin' } = values;
  const model = name === 'builtin' ? undefined : await modelFromOwnHome(name);
  const root = dataPath('talks');
  const known = talkProjects();
  const unknown = positionals.find((project) => !known.includes(project));
  if (unknown) throw new Error(`There is no project "${unknown}". Choose from: ${known.join(', ')}.`);

  const total = { kept: 0, firm: 0, labelled: 0, notes: 0, handed: 0, needed: 0, blockBytes: 0 };
  const report = (title: string, { kept, firm, labelled, notes, handed, needed, blockBytes }: typeof total) =>
    console.log(
      `${title.padEnd(20)}firm facts kept ${kept} of ${firm}; notes that state a labelled fact ${labelled} of ${notes}; needed facts handed over ${handed} of ${needed}, in ${Math.round(blockBytes / needed)} bytes on average`,
    );
  for (const project of positionals.length > 0 ? positionals : known) {
    const result = await inScratchHome(name, model, async (home) => {
      await home.waymark('on');
      await home.waymark('seat', 'primary', name);
      return score(home, join(root, project), values);
    });
    report(project, result);
    for (const key of Object.keys(total)) total[key] += result[key];
  }
  report('all', total);
}
