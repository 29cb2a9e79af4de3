import { Option, type Command } from 'commander';
import { failureOf, WaymarkError } from '../../../protocol/errors';
import { RULE_FILES, type RuleFile } from '../../../protocol/kinds';
import type { Note } from '../../../protocol/notes';
import type { Rule } from '../../../protocol/rules';
import { describeApplies } from '../../../wording/applies';
import { describeFailure } from '../../../wording/fixes';
import { plural } from '../../../wording/format';
import { describeOutdated, describeReaders, splitPaths } from '../../../wording/rules';
import { action, type CommandContext, type CommandResult } from '../action';
import { readText } from '../arguments';
import { ask, confirm, isInteractive, joinLines, printStatus } from '../terminal';
import { describeRule, summariseRules } from '../views/rule-view';

const HOW_TO_ANSWER = `They are already in use. To answer:
  waymark review keep NAME...          or --all
  waymark review edit NAME "TEXT"
  waymark review narrow NAME PATH...
  waymark review drop NAME...`;

const namesOf = (notes: Note[]) => notes.map(({ name }) => name).join(', ');
const kept = ({ notes }: { notes: Note[] }) => (notes.length > 0 ? `Kept ${namesOf(notes)}.` : 'No rule is new.');
const dropped = ({ notes }: { notes: Note[] }) => `Dropped ${namesOf(notes)}. "waymark restore NAME" brings one back.`;
const edited = ({ name, body }: Note) => `${name} now says: ${body}`;
const narrowed = ({ name, applies }: Note) =>
  `${name} has left the briefing, and applies ${applies ? describeApplies(applies) : ''}.`;

export function addReviewCommands(program: Command): void {
  const review = program
    .command('review')
    .description('go through the new standing rules, each with the words that it came from')
    .option('--all', 'list every rule, with how often you had to repeat it')
    .action(action(reviewRules));

  review
    .command('keep')
    .description('take rules off the review list')
    .argument('[names...]')
    .option('--all', 'every new rule')
    .action(
      action(async ({ request, target }, named: string[], { all = false }: { all?: boolean }) => {
        if (all === named.length > 0) throw new WaymarkError('bad-usage', 'Name the rules to keep, or give --all.');
        const fresh = all ? (await request('rules/list', { target })).rules.filter(({ isNew }) => isNew) : [];
        const notes = all ? [] : (await request('rules/keep', { target, names: named })).notes;
        for (const scope of new Set(fresh.map((rule) => rule.scope))) {
          const names = fresh.filter((rule) => rule.scope === scope).map(({ name }) => name);
          notes.push(...(await request('rules/keep', { target: { ...target, scope }, names })).notes);
        }
        return { data: { notes }, text: kept({ notes }) };
      }),
    );
  review
    .command('edit')
    .description('reword a rule, which the walker will then never overwrite')
    .argument('<name>')
    .argument('<text>', 'the rule, or - to read it from standard input')
    .action(
      action(async ({ request, target }, name: string, text: string) => {
        const data = await request('rules/edit', { target, name, body: text === '-' ? await readText('-') : text });
        return { data, text: edited(data) };
      }),
    );
  review
    .command('narrow')
    .description('give a rule only for work on some files')
    .argument('<name>')
    .argument('<paths...>', 'files, folders or quoted patterns such as "*.sql"')
    .action(
      action(async ({ request, target }, name: string, paths: string[]) => {
        const data = await request('rules/narrow', { target, name, paths });
        return { data, text: narrowed(data) };
      }),
    );
  review
    .command('drop')
    .description('take rules out of recall, and keep them on record')
    .argument('<names...>')
    .action(
      action(async ({ request, target }, names: string[]) => {
        const data = await request('rules/drop', { target, names });
        return { data, text: dropped(data) };
      }),
    );
  review
    .command('write')
    .description('write rules to a marked section of AGENTS.md or CLAUDE.md, and update those in it, after a diff')
    .argument('[names...]')
    .addOption(new Option('--to <file>', 'the file (default: the one that is in use)').choices(RULE_FILES))
    .option('--remove', 'take the named rules out of the file instead')
    .option('--yes', 'write without asking')
    .action(action(writeRules));
}

async function reviewRules(cli: CommandContext, { all }: { all?: boolean }): Promise<CommandResult> {
  const { rules, outdated } = await cli.request('rules/list', { target: cli.target });
  const shown = rules.filter(({ isNew }) => all === true || isNew);
  const warnings = describeOutdated(outdated).map(describeFailure);
  if (!all && !cli.json && shown.length > 0 && isInteractive() && process.stdout.isTTY) {
    printStatus(`${plural(shown.length, 'new rule')}, already in use. Enter skips one.`);
    for (const [at, rule] of shown.entries()) {
      printStatus(`\n${at + 1}/${shown.length} ${describeRule(rule)}`);
      if ((await askAbout(cli, rule)) === 'quit') break;
    }
    const data = await cli.request('rules/list', { target: cli.target });
    return {
      data,
      text: `\n${summariseRules(data.rules)}`,
      warnings: describeOutdated(data.outdated).map(describeFailure),
    };
  }
  const text = joinLines(
    ...shown.map((rule) => `${describeRule(rule)}\n`),
    summariseRules(rules),
    shown.some(({ isNew }) => isNew) ? HOW_TO_ANSWER : !all && rules.length > 0 && '"waymark review --all" lists them.',
  );
  return { data: { rules: shown, outdated }, text, warnings };
}

/** Asks until the rule is answered or skipped. */
async function askAbout(
  { request, target: base }: CommandContext,
  { name, scope, body }: Rule,
): Promise<'next' | 'quit'> {
  const target = { ...base, scope };
  const answers: Record<string, () => Promise<string | undefined>> = {
    keep: () => request('rules/keep', { target, names: [name] }).then(kept),
    drop: () => request('rules/drop', { target, names: [name] }).then(dropped),
    edit: () =>
      askUntilAccepted('Rule:', body.replace(/\s+/g, ' '), (text) =>
        request('rules/edit', { target, name, body: text }).then(edited),
      ),
    narrow: () =>
      askUntilAccepted('Files, folders or patterns, with commas between:', '', (text) =>
        request('rules/narrow', { target, name, paths: splitPaths(text) }).then(narrowed),
      ),
  };
  for (;;) {
    const typed = (await ask('[k]eep, [e]dit, [n]arrow, [d]rop, [s]kip, [q]uit?', { ended: 'quit' })).toLowerCase();
    if ('skip'.startsWith(typed)) return 'next';
    if ('quit'.startsWith(typed)) return 'quit';
    const [, answer] = Object.entries(answers).find(([word]) => word.startsWith(typed)) ?? [];
    const outcome = await answer?.();
    if (outcome === undefined) continue;
    printStatus(outcome);
    return 'next';
  }
}

/** Asks again while the sidecar refuses the answer, such as a wrong path. An empty one backs out. */
async function askUntilAccepted(question: string, draft: string, save: (text: string) => Promise<string>) {
  for (let text = await ask(question, { draft }); text !== ''; text = await ask(question)) {
    const outcome = await save(text).catch((error: unknown) => printStatus(describeFailure(failureOf(error))));
    if (typeof outcome === 'string') return outcome;
  }
  return undefined;
}

async function writeRules(
  { request, target, json }: CommandContext,
  names: string[],
  { to: file, remove, yes }: { to?: RuleFile; remove?: boolean; yes?: boolean },
): Promise<CommandResult> {
  const change = { target, file, [remove ? 'remove' : 'add']: names };
  const plan = await request('rules/write', change);
  const diff = plan.diff.replace(/\r$/gm, '').trimEnd();
  if (diff === '')
    return { data: plan, text: `${plan.file} needs no change.${names.length > 0 ? '' : ' Name rules to add them.'}` };
  const asks = !yes && !json && isInteractive();
  if (asks) printStatus(`${diff}\n`);
  if (!yes && !(asks && (await confirm(`Write this to ${plan.path}?`))))
    return {
      data: plan,
      text: asks ? 'Nothing was written.' : `${diff}\n\nNothing was written. Add --yes to write this.`,
    };
  const data = await request('rules/write', { ...change, confirm: plan.token });
  return { data, text: joinLines(!asks && `${diff}\n`, `Wrote ${data.path}.`, !remove && describeReaders(data)) };
}
