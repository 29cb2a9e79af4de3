import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { dataPath } from '../support/data';
import { inScratchHome, modelFromOwnHome, type BenchHome } from './distil-home';

const HELP = `npm run bench -- talks [PROJECT...] [--model NAME] [--notes]

  PROJECT        A folder of $WAYMARK_DATA/talks. The default is all of them
  --model NAME   "builtin" (the default), or a model in your Waymark home, whose calls are paid for
  --notes        Print each note, marked "+" if it states a labelled fact`;

const MAX_STATING_CHARS = 700;
const STATED_KINDS = ['decision', 'constraint', 'preference', 'fact'];

/** A lasting fact that the person gave. `until` is set if they later reversed it. */
interface Label {
  firm: boolean;
  until?: unknown;
  /** A text states the fact when it holds a substring from each group. */
  keys: string[][];
  /** The later prompts that needed it, by conversation and line number. */
  needed?: [string, number][];
}

const linesOf = (file: string) => readFileSync(file, 'utf8').split('\n').filter(Boolean);

const states = (text: string, { keys }: Label) =>
  text.length <= MAX_STATING_CHARS && keys.every((group) => group.some((key) => text.toLowerCase().includes(key)));

function promptAt(file: string, line: number): string {
  const record = JSON.parse(linesOf(file)[line - 1]);
  const content = record.content ?? record.message.content;
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');
}

/** Files a project's conversations in order. Before each, it asks for the block of every prompt that needed a fact. */
async function score({ waymark }: BenchHome, folder: string, printNotes: boolean) {
  const labels: Label[] = linesOf(`${folder}.labels.jsonl`).map((line) => JSON.parse(line));
  let [needed, handed] = [0, 0];
  for (const name of readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .sort()) {
    const file = join(folder, name);
    for (const label of labels) {
      for (const [, line] of (label.needed ?? []).filter(([talk]) => `${talk}.jsonl` === name)) {
        const { block } = await waymark(
          'inject',
          '--start',
          `--query=${promptAt(file, line).slice(0, 20_000) || 'go on'}`,
        );
        needed++;
        if (block.split(/\n(?=- )/).some((entry: string) => states(entry, label))) handed++;
      }
    }
    await waymark('ingest', file);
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
  };
}

/** Scores a distiller on real people's conversations, through the built command line. */
export async function talks(args: string[]): Promise<void> {
  const options = { help: { type: 'boolean' }, model: { type: 'string' }, notes: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const { model: name = 'builtin' } = values;
  const model = name === 'builtin' ? undefined : await modelFromOwnHome(name);
  const root = dataPath('talks');
  const known = readdirSync(root).filter((folder) => existsSync(join(root, `${folder}.labels.jsonl`)));
  const unknown = positionals.find((project) => !known.includes(project));
  if (unknown) throw new Error(`There is no project "${unknown}". Choose from: ${known.join(', ')}.`);

  const total = { kept: 0, firm: 0, labelled: 0, notes: 0, handed: 0, needed: 0 };
  const report = (title: string, { kept, firm, labelled, notes, handed, needed }: typeof total) =>
    console.log(
      `${title.padEnd(20)}firm facts kept ${kept} of ${firm}; notes that state a labelled fact ${labelled} of ${notes}; needed facts handed over ${handed} of ${needed}`,
    );
  for (const project of positionals.length > 0 ? positionals : known) {
    const result = await inScratchHome(name, model, async (home) => {
      await home.waymark('on');
      await home.waymark('seat', 'primary', name);
      return score(home, join(root, project), values.notes === true);
    });
    report(project, result);
    for (const key of Object.keys(total)) total[key] += result[key];
  }
  report('all', total);
}
