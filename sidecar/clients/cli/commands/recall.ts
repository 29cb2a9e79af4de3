import { Option, type Command } from 'commander';
import { isSwitchedOff } from '../../../connect/off-switch';
import { WaymarkError } from '../../../protocol/errors';
import { AGENTS, RETRIEVERS, type Agent, type Retriever } from '../../../protocol/kinds';
import type { Ranking, Recalled } from '../../../protocol/recall';
import { describeFallback } from '../../../wording/fixes';
import { switchedOffError } from '../../../connect/switched-off';
import { formatCount } from '../../../wording/format';
import { action } from '../action';
import { collectPaths, readText, wholeNumber } from '../arguments';
import { noteFlags } from '../views/note-view';
import { columns, printStatus } from '../terminal';
import { printableJson } from '../../printable-json';
import { typedPath } from '../typed-paths';

interface QueryOptions {
  query?: string;
  queries?: string;
  retriever?: Retriever;
}

interface InjectOptions extends QueryOptions {
  budget?: number;
  start?: boolean;
  conversation?: string;
  file?: string[];
  shadow?: boolean;
}

/** Adds a command that takes its queries as words, with `--query` or with `--queries`. */
function addQueryCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('[words...]', 'the prompt or question')
    .option('--query <text>', 'the same, as one value that may begin with a dash')
    .option('--queries <file>', 'one {"query"} object a line, or - for standard input', typedPath)
    .addOption(new Option('--retriever <name>', 'how to rank').choices(RETRIEVERS));
}

/** Returns `defaults` when no query is given. Without defaults, exactly one way of giving queries must be used. */
async function readQueries(words: string[], { query, queries: file }: QueryOptions, defaults?: string[]) {
  const inline = [words.length > 0 ? words.join(' ') : undefined, query].filter((text) => text !== undefined);
  if (inline.length === 0 && file === undefined && defaults) return defaults;
  if (inline.length + Number(file !== undefined) !== 1) {
    throw new WaymarkError(
      'bad-usage',
      'Give the query in one way: as words, with --query TEXT or with --queries FILE.',
    );
  }
  if (file === undefined) return inline;
  const rows = (await readText(file)).split(/\r\n|\r|\n/);
  return rows.flatMap((line, index) => {
    const text = line.trim() === '' ? [] : parseQueryLine(line.trim());
    if (text !== undefined) return text;
    throw new WaymarkError(
      'bad-input',
      `Line ${index + 1} of ${file} is not a query. Write it as {"query":"your text"}.`,
    );
  });
}

function parseQueryLine(line: string): string | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value !== null && 'query' in value && typeof value.query === 'string'
      ? value.query
      : undefined;
  } catch {
    return undefined;
  }
}

function describeRanking({ hits }: Ranking): string {
  const rows = hits.map((hit) => [
    hit.score.toFixed(2),
    hit.scope === 'user' ? `${hit.name} (user)` : hit.name,
    noteFlags(hit) + hit.description,
  ]);
  return columns(rows) || 'No note matches.';
}

function warningFor(result: Recalled, shadowRequested = false): string | undefined {
  if (result.outcome !== 'off') return describeFallback(result);
  if (isSwitchedOff()) return switchedOffError().message;
  if (!result.shadow) return 'Memory is turned off here. "waymark on" turns it on.';
  return shadowRequested ? undefined : 'The setting recall.shadow is on, so the block went only to "waymark recalls".';
}

export function addRecallCommands(program: Command): void {
  addQueryCommand(program, 'search', 'rank the notes for a query, however weak the match')
    .option('--limit <n>', 'the most notes to show (default: 10)', wholeNumber(1))
    .option('--episodes', 'rank the episodes of past work instead')
    .action(
      action(
        async (
          { request, target },
          words: string[],
          options: QueryOptions & { limit?: number; episodes?: boolean },
        ) => {
          const { limit, retriever, episodes } = options;
          const { results } = await request('recall/search', {
            target,
            queries: await readQueries(words, options),
            limit,
            retriever,
            episodes,
          });
          const warnings = [...new Set(results.flatMap((result) => describeFallback(result) ?? []))];
          return {
            data: options.queries === undefined ? results[0] : { results },
            text: results.map(describeRanking).join('\n\n'),
            warnings,
          };
        },
      ),
    );

  program
    .command('briefing')
    .description('print what a conversation starts with, exactly as a model gets it')
    .option('--all', 'include the standing notes that do not fit')
    .addOption(
      new Option('--agent <name>', 'as this agent gets it, within its limit and without what its files say').choices(
        AGENTS,
      ),
    )
    .action(
      action(async ({ request, target }, { all, agent }: { all?: boolean; agent?: Agent }) => {
        const data = await request('recall/standing', { target, all, agent });
        const size = `${formatCount(Buffer.byteLength(data.block))} bytes. The standing notes may take ${formatCount(data.budgetBytes)}.`;
        if (process.stdout.isTTY)
          printStatus(data.block === '' ? 'There is no standing rule or past work here yet.' : size);
        return { data, text: data.block, verbatim: true };
      }),
    );

  addQueryCommand(program, 'inject', 'print the block of notes for a prompt, or nothing when none fits')
    .option('--budget <bytes>', 'the largest block, briefing included (default: from the settings)', wholeNumber(0))
    .option('--start', 'add the briefing, for the start of a conversation or after its compaction')
    .option('--conversation <id>', 'give this conversation each note once, beginning with the briefing')
    .option('--file <path>', 'a file that is open, whose notes are favoured; may be repeated', collectPaths)
    .option('--shadow', 'log the block and print nothing')
    .action(
      action(async ({ request, target }, words: string[], options: InjectOptions) => {
        const { budget: budgetBytes, retriever, start, conversation, file: openFiles, shadow } = options;
        const { results } = await request('recall/inject', {
          target,
          queries: await readQueries(words, options, start ? [''] : undefined),
          start,
          conversation,
          openFiles,
          shadow,
          budgetBytes,
          retriever,
        });
        const warnings = [...new Set(results.flatMap((result) => warningFor(result, shadow) ?? []))];
        // Empty output is right for a script, but a person at a terminal would take it for a fault.
        if (process.stdout.isTTY && results.length === 1 && results[0]?.outcome === 'nothing')
          printStatus('No note fits, so nothing would be added. "waymark search" shows the nearest.');
        if (options.queries === undefined)
          return { data: results[0], text: results[0]?.block ?? '', verbatim: true, warnings };
        const text = results
          .map(({ block, notes }) => printableJson(JSON.stringify({ block, notes: notes.map(({ name }) => name) })))
          .join('\n');
        return { data: { results }, text, verbatim: true, warnings };
      }),
    );
}
