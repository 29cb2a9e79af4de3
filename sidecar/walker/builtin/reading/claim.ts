import { has } from './phrases';
import { unquoted } from './wording';

/** Where a rule ends and its reason, or an aside, begins. */
const TAIL =
  has(`because, since, so that, so (?:we|it|they|the), even (?:if|when|though), especially, as in, as (?:it|they|this),
  which, e\\.g\\., for example, such as, except, unless, in order to, regardless, no matter,
  to (?:ensure|maintain|keep|avoid|make|help|improve|prevent|verify|distinguish|indicate)`);
const LEADING_REASON =
  /^(?:(?:since|because|now that|given that) [^,]{5,80}, |(?:now )?we have [^,]{3,60},? so (?:we (?:should|need to) )?)/i;
const BREAK = /\s[-—–]\s|—|[.;]\s|\s\(|,\s(?:it|they|that)\b/;

/** What a rule lays down, without its reasons, examples and exceptions. */
export function claimOf(stated: string): string {
  const rule = stated.replace(LEADING_REASON, '');
  const text = unquoted(rule);
  const ends = [TAIL.exec(text)?.index, BREAK.exec(text)?.index].filter(
    (at): at is number => at !== undefined && at > 6,
  );
  return rule.slice(0, Math.min(rule.length, ...ends)).replace(/[\s,]+$/, '');
}
