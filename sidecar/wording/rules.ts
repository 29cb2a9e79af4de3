import type { Fix } from '../protocol/fixes';
import { AGENTS, RULE_FILES, SOURCE_NAMES } from '../protocol/kinds';
import type { OutdatedRule, Rule, RuleDelivery, RuleFilePlan, RuleRepeat } from '../protocol/rules';
import { formatCount, listAll, plural } from './format';

export const DELIVERY_NAMES: Record<RuleDelivery, string> = {
  given: 'after it was handed over',
  'in-file': "though the agent's own file has it",
  'said-here': 'within one conversation',
  missed: 'when it had not been handed over',
  'no-recall': 'with no recall on record',
};

const times = (count: number) => (count === 1 ? 'once' : count === 2 ? 'twice' : `${formatCount(count)} times`);

/** Such as "Repeated 3 times: twice after it was handed over, once when it had not been handed over". */
export function describeRepeats(repeats: readonly RuleRepeat[]): string {
  const parts = Object.entries(DELIVERY_NAMES)
    .map(([id, name]) => ({ name, count: repeats.filter(({ delivery }) => delivery === id).length }))
    .filter(({ count }) => count > 0);
  const detail = parts.map(({ name, count }) => (parts.length > 1 ? `${times(count)} ${name}` : name)).join(', ');
  return `Repeated ${times(repeats.length)}${parts.length > 1 ? ':' : ','} ${detail}`;
}

/** Stands in for the words of a new rule where there are none to show. */
export function describeMissingOrigin({ author }: Rule): string {
  return author === 'agent'
    ? 'An agent saved this one.'
    : 'The words that it came from are not on this machine, or are private.';
}

/** One warning for each file. */
export function describeOutdated(outdated: readonly OutdatedRule[]): { message: string; fix: Fix }[] {
  return RULE_FILES.flatMap((file) => {
    const count = (wanted: OutdatedRule['cause']) =>
      outdated.filter((rule) => rule.file === file && rule.cause === wanted).length;
    const parts = [
      ...(count('changed') > 0 ? [`the old wording of ${plural(count('changed'), 'rule')}`] : []),
      ...(count('gone') > 0 ? [`${plural(count('gone'), 'rule')} that memory no longer holds`] : []),
    ];
    const message = `${file} still tells agents ${listAll(parts)}.`;
    return parts.length > 0 ? { message, fix: { action: 'update-rule-file', file } } : [];
  });
}

export function describeReaders({ file, readers }: RuleFilePlan): string {
  const names = (reads: boolean) =>
    AGENTS.filter((agent) => readers.includes(agent) === reads).map((agent) => SOURCE_NAMES[agent]);
  const others = names(false).length > 0 ? ` Waymark still hands them to ${listAll(names(false))}.` : '';
  return `The rules in ${file} are read there by ${listAll(names(true))}.${others}`;
}

/** The paths in a typed line. A comma within braces belongs to its pattern. */
export const splitPaths = (typed: string) =>
  typed
    .split(/,(?![^{]*\})/)
    .map((path) => path.trim())
    .filter(Boolean);
