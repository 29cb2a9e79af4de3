import { parseArgs } from 'node:util';
import { totalTokens } from '../../sidecar/protocol/bill';
import { scoreDecisions } from './distil-decisions';
import { flagsOf, inScratchHome, modelFromOwnHome, type BenchHome, type BenchModel } from './distil-home';
import { scoreRules } from './distil-rules';

const HELP = `npm run bench -- distil [--model NAME] [options]

  --model NAME     "builtin" (the default), a model in your Waymark home, which is only read, or one described by:
                   --base-url URL, --preset NAME, --id ID (default NAME), --protocol NAME, --key-env VARIABLE,
                   --context TOKENS, --price-in USD, --price-out USD
  --only SET       "rules" or "decisions"
  --limit N        The first N dialogues, and the first N bug reports with ten decoys each
  --talks N        The first N talks of each dialogue
  --decoys N       How many conversations to file that no bug report is about

A model's calls are paid for like any others, and do not show in your "waymark usage".`;

const text = { type: 'string' } as const;
const OPTIONS = {
  help: { type: 'boolean' },
  model: text,
  only: text,
  limit: text,
  talks: text,
  decoys: text,
  'base-url': text,
  preset: text,
  id: text,
  protocol: text,
  'key-env': text,
  context: text,
  'price-in': text,
  'price-out': text,
} as const;

function count(flag: string, value: string | undefined, otherwise = Infinity): number {
  if (value !== undefined && !/^\d+$/.test(value)) throw new Error(`--${flag} takes a whole number.`);
  return value === undefined ? otherwise : Number(value);
}

/** Scores a distiller on the public data, through the built command line. */
export async function distil(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: OPTIONS });
  const { model: name = 'builtin', help, only, limit, talks, decoys, id, 'key-env': variable, ...described } = values;
  if (help) return console.log(HELP);
  if (only && only !== 'rules' && only !== 'decisions') throw new Error('--only takes "rules" or "decisions".');
  const first = count('limit', limit);

  let model: BenchModel | undefined;
  if (described['base-url'] || described.preset) {
    model = { flags: flagsOf({ ...described, model: id ?? name }), key: variable && process.env[variable] };
  } else if (name !== 'builtin') {
    model = await modelFromOwnHome(name);
  }

  if (only !== 'decisions') {
    await inScratchHome(name, model, async (home) => {
      const score = await scoreRules(home, first, count('talks', talks));
      await report(home, `Rules on ${name}: ${score.dialogues} dialogues`, score, {
        'latest rules held': `${score.latestHeld} of ${score.latest}`,
        'outdated rules held': `${score.outdatedHeld} of ${score.outdated}`,
      });
    });
  }
  if (only !== 'rules') {
    await inScratchHome(name, model, async (home) => {
      const score = await scoreDecisions(home, first, count('decoys', decoys, first * 10));
      await report(home, `Decisions on ${name}: ${score.reports} bug reports`, score, {
        'blocks with a note from the right conversation': `${score.reportsHeld} of ${score.reports}`,
        'unrelated prompts that recall something': `${score.unrelatedRecalled} of ${score.unrelated}`,
      });
    });
  }
}

interface Filed {
  turns: number;
  notes: number;
  /** For each conversation, the code of its failure if it had one. */
  outcomes: (string | undefined)[];
}

async function report(
  home: BenchHome,
  title: string,
  { turns, notes, outcomes }: Filed,
  scores: Record<string, string>,
) {
  const { calls, tokens, usd, estimated } = (await home.waymark('usage')).total;
  const failures = outcomes.filter(Boolean);
  const perTurn = (sum: number) => Math.round(sum / turns);
  const split = Object.entries<number>(tokens).map(([kind, sum]) => `${perTurn(sum)} ${kind}`);
  const rows = {
    ...scores,
    notes,
    'failed calls': `${failures.length} ${failures.length > 0 ? `(${[...new Set(failures)].join(', ')})` : ''}`,
    'requests, retries included': calls,
    'tokens per turn': `${perTurn(totalTokens(tokens))} (${split.join(', ')})${estimated ? ', partly estimated' : ''}`,
    ...(calls > 0 && usd !== null && { cost: `$${usd.toFixed(4)}` }),
  };
  console.log(`${title}, ${outcomes.length} conversations, ${turns} turns`);
  for (const [label, value] of Object.entries(rows)) console.log(`  ${label.padEnd(48)}${value}`.trimEnd());
}
