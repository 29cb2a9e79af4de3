import { categoryOf } from '../../../text/known-tools';
import type { ParsedTurn } from '../reading/exchange';
import { has } from '../reading/phrases';
import { asSentence, isQuestion, shortened } from '../reading/wording';
import type { NoteCandidate } from './finding';

const LONGEST_REASON_CHARS = 110;

const NAME = '`?([\\w@.+#/-]*[\\w+#](?: [A-Z\\d][\\w.]*\\w)?)`?';
const BARE_CHOICE = new RegExp(`^(?:Use|(?:Decided to )?(?:[Ss]witch|[Mm]igrate|[Mm]ove) to) ${NAME}( instead)?\\.$`);
const CHOICE = new RegExp(
  `^(?:Use|We use|We chose) ${NAME}((?: (?:for|as) .+?)?)(?: because .*| since .*| instead of .*|,.*|\\.)$`,
);
const ROLELESS = has('indentation, casing, hosting, browser tests, python packaging');

/**
 * Gives a choice that is only a name what a later reader needs: what the thing is for, what it took the place of, and
 * why. These come from the choice of the turn before, which it may overturn, and from the assistant's words about it.
 */
export function filledOut(rule: NoteCandidate, recent: ParsedTurn[], lastRules: NoteCandidate[]): NoteCandidate {
  const [, name, instead] = BARE_CHOICE.exec(rule.body) ?? [];
  const exchange = recent.at(-1);
  if (name === undefined || !exchange) return rule;
  const last = lastRules.at(-1)?.body ?? '';
  const [, earlier, purpose = ''] = CHOICE.exec(last) ?? [];
  const category = categoryOf(name);
  const unrelated = category !== undefined && (categoryOf(earlier ?? '') ?? category) !== category;
  if (earlier !== undefined && earlier !== name && !unrelated && (instead || exchange.stance === 'correction')) {
    return { ...rule, body: `Use ${name}${purpose} instead of ${earlier}.`, replaces: [last] };
  }
  const remarks = [recent.at(-2)?.replies.at(-1), exchange.replies[0], exchange.replies.at(-1)]
    .flatMap((reply) => reply ?? [])
    .map(({ text }) => text)
    .filter((text) => text.includes(name) && !isQuestion(text));
  const following = (pattern: RegExp) =>
    remarks
      .map((text) => pattern.exec(text.slice(text.lastIndexOf(name) + name.length))?.[1])
      .find((found) => found !== undefined);
  const rival = following(/^`? (?:instead of|rather than|in place of) (`[^`]+`|[\w.-]*\w)(?=[.,;]|$| for| to)/);
  const reason = following(/^`?,? (?:because|since|as(?= it)|[-—–](?= it)) ([^(;]+?)(?:,? \(|[;.] |[.!]?$)/);
  const role =
    category && !ROLELESS.test(category)
      ? ` as the ${category}`
      : (following(/^`?( for [a-z -]{5,50})[.!]$/)
          ?.replace(/ (?:you|now)$| (?:proper|modern|better)\b/g, '')
          .replace(/^ for$/, '') ?? '');
  if (!role && !rival && !reason) return rule;
  const why = reason ? `, because ${shortened(reason, LONGEST_REASON_CHARS)}` : '';
  return {
    ...rule,
    title: category ?? name,
    body: asSentence(`Use ${name}${role}${rival ? ` instead of ${rival}` : ''}${why}`),
  };
}
