import { filesWritten, textOf, type ParsedTurn } from '../reading/exchange';
import { has, opens } from '../reading/phrases';
import { isQuestion, unquoted, withoutOpeners } from '../reading/wording';

/** What the rest of a turn says about the sentences in it. */
export interface SentenceContext {
  /** The sentence is one of a list of rules. */
  listed: boolean;
  /** The person is correcting the assistant. */
  corrects: boolean;
  /** The person reports a fault, so what they describe may be how things should not be. */
  troubled: boolean;
  /** Work is asked for or done, so what they describe may be about to change. */
  busy: boolean;
  /** The person said a thing or two that needed no work, no question and no long answer. */
  quiet: boolean;
  /** Besides, the assistant said that it took note. */
  noted: boolean;
}

export const PRAISE_THEN_BUT = /^[^,]{0,40}\b(?:fine|good|great|ok|okay|nice|works), (?:but|however),? /i;
const CLARIFIES = /^(?:no|nope|correction|(?:some |more )?context|to clarify)[,:.] |^there(?:'s| is) no need /i;
const COMPLAINS =
  has(`bugs?, error, (?:the|these|some|\\d+|get\\w*|see\\w*)(?: \\w+)? errors, fail\\w*, broken?, crash\\w*, wrong, incorrect\\w*, unexpected\\w*, why, fix, debug,
  but should, instead of, (?:doesn't|isn't|not) work\\w*, expected, supposed to, investigate, regression, [45]0\\d(?! \\w),
  takes? (?:forever|ages|\\S+ (?:seconds|minutes))`);
const REQUESTS =
  opens(`add, create, write, make, change, update, implement, refactor, remove, delete, rename, replace, move,
  convert, build (?:an?|the|me), (?:i|we) (?:need|want), i'd like, help`);
const TAKES_NOTE = has(
  "noted, good to know, (?:keep|bear) (?:that|this|it) in mind, i'll remember, for letting me know",
);
const LOOKS_INTO_IT = has(
  'done, let me, look\\w*, check\\w*, investigat\\w+, fix\\w*, sorry, apolog\\w+, sounds like, likely, probably',
);
const MOST_QUIET_SENTENCES = 2;
const LONGEST_QUIET_REPLY_CHARS = 240;

export function settingOf({ said, stance, steps, replies }: ParsedTurn): SentenceContext {
  const whole = unquoted(textOf(said));
  const troubled = COMPLAINS.test(whole);
  const busy =
    filesWritten(steps).length > 0 || said.some(({ text }) => isQuestion(text) || REQUESTS.test(withoutOpeners(text)));
  const reply = steps.length <= 1 ? textOf(replies.flat()) : '?';
  const brief =
    said.length <= MOST_QUIET_SENTENCES && reply.length <= LONGEST_QUIET_REPLY_CHARS && !reply.includes('?');
  const quiet = brief && !troubled && !busy && !LOOKS_INTO_IT.test(reply) && steps[0]?.role !== 'tool';
  return {
    listed: false,
    corrects: stance === 'correction' || PRAISE_THEN_BUT.test(whole) || CLARIFIES.test(whole),
    troubled,
    busy,
    quiet,
    noted: quiet && said.length === 1 && TAKES_NOTE.test(reply),
  };
}
