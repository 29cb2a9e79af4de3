import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { dataPath } from '../support/data';
import { CLI, sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed } from './measure';

const HELP = `npm run bench -- tasks [PROJECT...] [--beside CLI_JS] [--rounds N]

  PROJECT          A folder of $WAYMARK_DATA/tasks, or a path to one like it. The default is all of them
  --beside CLI_JS  Another build's dist/cli.js, to score and time in turn with this one
  --rounds N       How often to time the ingest (3)`;

const ACCOUNT_KINDS = ['episode', 'result'];
/** Linux counts a process's time in ticks of this length. */
const TICK_MS = 10;

/** A later issue. `related` names the conversations that edited one of the `files` that its real fix changed. */
interface Issue {
  related: string[];
  files: string[];
}

const nameOf = (path = '') => basename(path, '.jsonl');
const conversationsOf = (note): string[] => note.sources.map(({ path }) => nameOf(path));

/** The time that a process and the programs it ran have had on the CPU. NaN where there is no /proc. */
function cpuMs(pid: number): number {
  if (!existsSync(`/proc/${pid}/stat`)) return NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return TICK_MS * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

/** Ingests a project's conversations into a new home with the built-in seat, and then runs `work` there. */
function afterIngest<Result>(cli: string, project: string, work: (box) => Promise<Result>) {
  return inScratch(async (folder) => {
    const box = sandboxIn(folder, { cli });
    try {
      box.git(box.project, 'init', '-q');
      await box.data(['on']);
      await box.data(['seat', 'primary', 'builtin']);
      const { pid } = await box.data(['status']);
      const before = cpuMs(pid);
      const wall = await timed(() => box.data(['ingest', join(project, 'conversations')]));
      return { wall, cpu: cpuMs(pid) - before, result: await work(box) };
    } finally {
      await box.stop();
    }
  });
}

async function score(box, project: string) {
  const answersTo = async (file: string) => (await box.data(['inject', '--queries', file])).results;
  const names = readdirSync(join(project, 'conversations')).map((name) => nameOf(name));
  const { notes } = await box.data(['list', '--all']);
  const recorded = new Set(notes.filter(({ kind }) => ACCOUNT_KINDS.includes(kind)).flatMap(conversationsOf));

  const file = join(project, 'queries.jsonl');
  const lines = readFileSync(file, 'utf8').split('\n').filter(Boolean);
  const blocks = (lines.length > 0 ? await answersTo(file) : []).map((answer, at) => {
    const { related, files }: Issue = JSON.parse(lines[at]);
    return {
      answerable: related.length > 0,
      given: answer.notes.length,
      related: answer.notes.filter((note) => conversationsOf(note).some((name) => related.includes(name))).length,
      namesFile: files.some((one) => answer.block.includes(basename(one))),
      bytes: Buffer.byteLength(answer.block),
    };
  });
  const unrelated = lines.length > 0 ? await answersTo(dataPath('decisions', 'unrelated.jsonl')) : [];
  return {
    conversations: names.length,
    recorded: names.filter((name) => recorded.has(name)).length,
    blocks,
    unrelated: unrelated.map((answer) => answer.notes.length > 0),
  };
}

function figuresOf(scores: Awaited<ReturnType<typeof score>>[]) {
  const sum = (rows, field: string) => rows.reduce((total, row) => total + Number(row[field]), 0);
  const blocks = scores.flatMap((one) => one.blocks);
  const unrelated = scores.flatMap((one) => one.unrelated);
  const handed = blocks.filter(({ related, namesFile }) => related > 0 && namesFile);
  return {
    'conversations recorded': `${sum(scores, 'recorded')} of ${sum(scores, 'conversations')}`,
    'issues handed the related fix': `${handed.length} of ${sum(blocks, 'answerable')}`,
    'notes given that are related': `${sum(blocks, 'related')} of ${sum(blocks, 'given')}`,
    'largest block': `${Math.max(0, ...blocks.map(({ bytes }) => bytes))} bytes`,
    'unrelated prompts that recall': `${unrelated.filter(Boolean).length} of ${unrelated.length}`,
  };
}

/** Scores how well earlier fixes are handed to later issues, with no model, and times their ingest. */
export async function tasks(args: string[]): Promise<void> {
  const options = { help: { type: 'boolean' }, beside: { type: 'string' }, rounds: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const rounds = Number(values.rounds ?? 3);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1.');
  const isProject = (name: string) => existsSync(dataPath('tasks', name, 'conversations'));
  const names = positionals.length > 0 ? positionals : readdirSync(dataPath('tasks')).filter(isProject);
  const unknown = names.find((name) => !isProject(name));
  if (unknown) throw new Error(`There is no folder "conversations" in ${dataPath('tasks', unknown)}.`);

  const builds = [['this build', CLI], ...(values.beside ? [['beside', resolve(values.beside)]] : [])].map(
    ([name, cli]) => ({ name, cli, scores: [], wall: Array(rounds).fill(0), cpu: Array(rounds).fill(0) }),
  );
  for (let round = 0; round < rounds; round++) {
    for (const project of names.map((name) => dataPath('tasks', name))) {
      for (const build of builds) {
        const { wall, cpu } = await afterIngest(build.cli, project, async (box) => {
          if (round === 0) build.scores.push(await score(box, project));
        });
        build.wall[round] += wall;
        build.cpu[round] += cpu;
      }
    }
  }
  const table = {};
  for (const { name, scores, wall, cpu } of builds) {
    const times = { 'ingest, median': ms(percentile(wall, 0.5)), "the sidecar's CPU time": ms(percentile(cpu, 0.5)) };
    for (const [row, value] of Object.entries({ ...figuresOf(scores), ...times })) (table[row] ??= {})[name] = value;
  }
  console.table(table);
}
