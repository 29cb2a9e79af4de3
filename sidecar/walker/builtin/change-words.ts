/** The words with which people take back, relax or replace what they said. */

import { containing, startingWith } from './phrases';

/** Words of giving something up. Beside the name of a note's tool, they put the note in doubt. */
const GIVES_UP = containing(`(?:no|any) longer, any ?more, no more, these days, nowadays, after all,
  chang(?:ed?|ing) (?:of|my|our) (?:mind|plans?), on second thoughts?, outdated, out of date, obsolete, deprecated, dead, gone, history, retired?,
  a mistake, bad (?:idea|call), overkill, regret, (?<!n't |not |never )forget, scrap(?:ped|ping)?, scratch, ditch(?:ed|ing)?, drop(?:ped|ping)?, abandon(?:ed|ing)?, disregard,
  (?:get|got|getting) rid of, (?:rip(?:ped|ping)?|t[oa]ok|phas(?:e|ed|ing)) (?:\\S+ )?out, too strict, withdraw, wrong (?:call|choice|about), done with, g[ai]v(?:e|ing) up, (?:sick|tired) of, enough (?:of|with),
  replac(?:e|es|ed|ing), swap(?:ped|ping)?, switch(?:ed|ing)?, migrat(?:e|ed|ing), (?:up|down)grad(?:e|ed|ing), (?:i|we)(?:'ve| have)? (?:moved|renamed), (?:decided|voted) against, (?:mov(?:e|ed|ing)|port(?:ed)?|went) (?!on )(?:\\S+ )?(?:to|off|away|over), (?:^|go |going |went |we're |we are )back to,
  uninstall(?:ed)?, lifted, relax(?:ed)?, revers(?:e|ed), revoked?, (?:doesn't|does not) (?:apply|matter|hold), take (?:\\w+ )?back, rule, never ?mind,
  ya no, olvida, nicht mehr, vergiss, больше не, забудь, não \\w+ mais, oublie, plus de`);
// The next three are common in any request, so they count only in a remark on the note's own subject.
export const PERMITS = containing(
  `fine, (?<!^)ok(?:ay)?, allowed, acceptable, free to, nothing wrong, ban, (?:don't|do not) (?:care|mind), feel free, go ahead, (?:you|we) (?:can|may)`,
);
export const DISPENSES =
  containing(`stop(?:ped)?, quit, skip, remov(?:e|ed|ing), kill(?:ed)?, optional, (?:is|are) out, banned, against, unnecessary, cancel,
  pointless, alone, (?:is|are) only, (?:don't|do not|won't) (?:need|have to|bother|care|keep|do|write), no need, (?:\\w+n't|not) (?:needed|required|necessary), too (?:slow|heavy|much)`);
export const REVISES = containing(
  `instead, rather, (?<!fine |ok |good |works |working |pass |passing )now(?=\\W*$), (?:is|are|use|uses) now, stale, (?:was|is) wrong, ignore, exception`,
);
/** News of what became of something, whatever the verb: "we binned X", "X got shut off". The groups hold X. */
export const TELLS_FATE =
  /^(?:we|i)(?:'ve| have)? (?!(?:us|add|install|deploy|configur|tri|check|updat|test|fix|push|start|restart|open|enabl|ne)ed\b)(?:\w+ed|left) (\S+)|^(\S+) (?:was|got|has been) (?!(?:us|add|install|updat|configur|restart)ed\b)(?:\w+ed|shut)\b/i;
/** Of something that a ban forbids, these carry the ban out. */
export const CLEARS_AWAY =
  /^(?!.*\b(?:rule|ban|policy|convention)\b).*\b(?:rid of|rip\w* out|ditch|no more|uninstall)/i;
/** A remark that tells the agent what to do, as opposed to one that describes something. */
export const DIRECTS =
  startingWith(`(?!(?:the|an?|it|its|this|that|there|they|my|our|when|if|after|still|unfortunately)\\b|(?:i|we|you) (?:\\w+ed|see|get|got|have|had|did\\S*|was|were|ran|am|are)\\b)\\S+,
  .* (?:should|must|can|may|need)(?:n't)?`);
const GIVES_UP_UNSPACED = /やめ|廃止|ではなく|不再|不用|改用|改成/;
export const TAKES_BACK =
  startingWith(`(?:wait,? )?(?:scratch|forget|ignore|disregard|cancel) (?:that|what i (?:just )?said)(?: rule)?(?=\\W*$|[,;]),
  never ?mind(?: that)?(?=\\W*$), i take (?:that|it) back`);
export const CHANGE_WORDS = new RegExp(
  [GIVES_UP, PERMITS, DISPENSES, REVISES].map(({ source }) => source).join('|'),
  'giu',
);
/** A change that is only a condition, or is itself forbidden: "don't forget the zod rule". */
export const NOT_DONE = containing(
  `if, unless, once, (?:don't|do not|never|not|n't) (?:forget|drop|ignore|remove|stop|mov|switch)\\w*`,
);

export const givesUp = (text: string) => GIVES_UP.test(text) || GIVES_UP_UNSPACED.test(text);
