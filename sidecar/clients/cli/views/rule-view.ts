import { SOURCE_NAMES } from '../../../protocol/kinds';
import type { Rule } from '../../../protocol/rules';
import { describeApplies } from '../../../wording/applies';
import { plural } from '../../../wording/format';
import { DELIVERY_NAMES, describeMissingOrigin, describeRepeats } from '../../../wording/rules';
import { columns, formatDay, indent, joinLines } from '../terminal';

const REPEATS_LISTED = 5;

export function describeRule(rule: Rule): string {
  const { name, body, isNew, scope, origin, repeats, writtenTo, applies } = rule;
  const flags = [isNew && 'new', scope === 'user' && 'user scope', ...writtenTo.map((file) => `in ${file}`)].filter(
    Boolean,
  );
  const occasions = repeats
    .slice(0, REPEATS_LISTED)
    .map(({ date, source, title, delivery }) => [
      formatDay(date),
      SOURCE_NAMES[source],
      DELIVERY_NAMES[delivery],
      title,
    ]);
  const details = joinLines(
    body,
    applies && applies.when !== 'always' && `Applies ${describeApplies(applies)}`,
    origin
      ? `You said to ${SOURCE_NAMES[origin.source]} on ${formatDay(origin.date)}: "${origin.words}"`
      : isNew && describeMissingOrigin(rule),
    repeats.length > 0 && `${describeRepeats(repeats)}\n${indent(columns(occasions))}`,
  );
  return `${name}${flags.length > 0 ? ` [${flags.join(', ')}]` : ''}\n${indent(details)}`;
}

export function summariseRules(rules: readonly Rule[]): string {
  const fresh = rules.filter(({ isNew }) => isNew).length;
  const repeats = rules.flatMap((rule) => rule.repeats);
  return `${plural(rules.length, 'rule')}, ${fresh || 'none'} to review.${repeats.length > 0 ? ` ${describeRepeats(repeats)}.` : ''}`;
}
