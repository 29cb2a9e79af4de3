import { categoryOf } from '../../../text/known-tools';
import type { NoteKind } from '../../../protocol/kinds';
import { words } from '../../../text/words';
import { anyOf, has, opens } from '../reading/phrases';
import { hasProperName, isConcrete, isTechnical } from '../reading/vocabulary';
import { statesFact, TROUBLE } from './facts';
import type { Statement } from './framing';
import { isForeignRule } from './other-languages';

const HABIT_VERB = anyOf(`use, prefer, avoid, name, prefix, suffix, indent, follow, stick (?:to|with), favou?r, keep,
  put, store, write, wrap, include, log, return, raise, throw, treat, pin, sort, format, target, cap, limit`);
const TASK_VERB = anyOf(`fix, update, refactor, remove, delete, rename, look, review, implement, create, investigate,
  explain, show, tell, give, find, help, read, check, try, go, change, convert, replace, move, analy[sz]e, list, see`);
const VERB = anyOf(`${HABIT_VERB}, ${TASK_VERB}, add, run, start, end, begin, import, commit, push, call, ask, make, do,
  don't, never, always, set, send, retry, drop, reject, round, skip, ignore, merge, validate, document, test, mark,
  answer, reply, respond, deploy, squash, rebase, open, leave, be, stop, annotate, refrain, incorporate, implement, work, order, compare, count, quote, mask`);

export const IMPERATIVE = opens(VERB);

/** "When naming tables, …", "for migrations …", "in this repo, …". */
const SCOPE = `(?:${anyOf('when(?:ever)?, before, after, for, in, on, (?:even )?if, with, inside, under')} [^,;]{2,90}?,? )?`;
const scoped = (list: string) => new RegExp(`^${SCOPE}${opens(list).source.slice(1)}`, 'i');

const ABSOLUTE =
  scoped(`always(?! (?:the|been|an?|good|nice|happy|glad|great|fun|better|worth|interesting|helpful|here)\\b), never(?! mind| seen| heard| had| been| thought| \\w+[^e]ed\\b),
  (?:don't|do not) ever, only ever, under no circumstances,
  we (?:should |must )?(?:always|never)(?! \\w+[^e]ed\\b| had| got| saw| thought)`);
const HABITUAL = has(`whenever, every time, each time, any time, by default, as a (?:rule|habit), across the codebase,
  (?:before|after) (?:every|each|any|committing|pushing|merging|you (?:commit|push|merge|finish))`);
const GENERAL = has(`all, every, each, any, everywhere, when(?:ever)? \\w+ing, names, consistently,
  (?:in|to|for|on) (?:your|new) (?:code|\\w+s), even (?:if|when)`);
const PARTICULAR = has(
  `this, these, those, here, the (?:above|following|failing|new|existing|current), lines? \\d+, first`,
);
const DEFINITE_OBJECT = /^(?:don't |do not )?\w+ (?:the|a|an|my|some|it|them|me|up|out|going|on|about|with|to)\b/i;
const HABIT = scoped(`${HABIT_VERB}, (?:start|end|begin) [^,;]{3,50} with, only use`);
/** "Use X to do Y" is how to go about the task in hand. */
const PURPOSE = /^(?:use|follow) [^,;]+ to (?!the |a |avoid|keep|ensure|maintain|prevent)\w+ |\bso i can\b/i;
/** "Sort all imports" is done once, unless it is said to be a habit. */
const ONE_SWEEP = opens('sort, format, write, put, log, return, wrap');
const FOR_A_KIND = /^for (?!the |my |our )(?:\w+ ){0,2}\w+[^s]s, /i;
const TASK = scoped(TASK_VERB);
const ORDER = scoped(VERB);
/** Many verbs are nouns too: "order ids are…", "log files go…". */
const COMMANDS = opens(`${VERB}(?! (?:\\w+s|\\w+ (?:is|are|lives?|runs?))\\b), ${TASK_VERB}, use, add, make, keep`);
const PROHIBITION = scoped(`(?:don't|do not)(?! worry| forget| hesitate| know| think| bother| be| care| mind| see| get),
  stop \\w+ing, no more, no (?!need|problem|worries|idea|errors?|warnings?|luck)\\S+(?: \\w+)?
  (?:(?:in|on|for)(?! the (?!code))|without|anywhere)`);
const OBLIGATION = has(`must(?! be (?:something|nice|\\w+ing)| have (?:been|\\w+ed|made|taken|gone|had)\\b), mustn't,
  (?<!'d )(?:has|have) to be(?! careful| honest),
  (?:should|shall|may) (?:always|never|only), can never(?! be too), (?:is|are) (?:not allowed|not acceptable|forbidden|banned|mandatory),
  (?:is|are) (?:required|off[- ]limits), ^(?:every|each) \\S+(?: \\w+)? (?:needs|requires|gets|has an?),
  ^(?:make sure|ensure)(?: that)? (?:every|each)(?! (?:test|one|step|item)),
  ^(?:(?:the )?(?:\\w+ )?(?:tests|build)|(?!the )\\w+ \\w+[^s]s) (?:needs?|requires?)(?! to| \\w+ing| work| a | some| more), needs? to (?:always|stay), (?:can't|cannot) (?:use|exceed|depend|upgrade),
  (?:have|has|needs?) to (?:support|stay|remain|keep supporting)(?! (?:robust|clean|simple|readable|the same)), (?:have|has|needs?) to (?:also )?(?:work|run|build) (?:on|offline|without|under),
  should (?:stay|remain)`);
const GENERAL_SHOULD =
  /^(?:all|every|each|any|new|no|(?!the |we |you )(?:\S+ ){0,2}\w+[^s]s) (?:\S+ ){0,4}(?:should(?! pass| work| now| be (?:fine|ok|good|seen|much|more|able))|go in|go under|belong in|follow)\b/i;
const LIKING =
  has(`i (?:\\w+ly |much |always )?(?:prefer|hate|dislike|can't stand), i'd rather, ^we prefer, my preference is,
  i (?:don't|do not|never) (?:like|want)(?! to| it| this| that| the| much), i (?:like|want) (?:my|all|every), ^prefer .+ (?:over|to),
  i(?: want|'d like| would like) (?:all )?(?:\\w+ )?\\w+[^su]s to (?:be|have|use),
  i always (?:use|want|write|run|put|keep)`);
const CHOOSES =
  scoped(`we should (?:use|store|adopt) .+ (?:because|since), the (?:long-term )?(?:plan|goal) is to .+ by, (?:we|i|the team)(?:'ve| have| has)? (?:decided|agreed|chosen?|settled on|picked|standardi[sz]ed on|went with|opted (?:for|to)|ended up (?:choosing|using|picking|going with)),
  (?:we|i)(?:'re| are|'m| am) (?:going with|sticking with|switching|moving (?:to|from)|migrating|dropping|standardi[sz]ing),
  we(?:'ll| will|'re going to| are going to) (?:use|go with|stick|keep|stay),  (?:the )?decision is,
  ^going with, ^switch (?:to|from) .+ (?:instead of|to),
  ^(?:switch (?:over )?to|go with)(?= (?!the |a |my |\\S+ (?:branch|and)|main|master|line)\\S+(?: \\S+)?(?:\\.?$| for | because | since )),
  let's keep .+ (?:because|since), let's (?:also |just )?(?:cap|limit|pin|store|require|use|go with|stick (?:to|with)|switch|migrate|standardi[sz]e|adopt|stay (?:on|with))`);
const PRACTICE =
  scoped(`we (?:now |only |also |still |all )?(?:use|run(?! into| out)|deploy|host|store|target|support|follow|ship|keep|pin),
  i (?:host|deploy) (?:on|to|with), we (?:now |only |also )?(?:rely on|depend on|cut(?= an? release)|generate|review|sign|encrypt|validate|lint|format|tag|monitor|build|release|publish|write|squash|version|track|manage|require|name|put|test|log|bill),
  we(?:'re| are) (?:now |still )?(?:on|using|running), we (?:don't|do not|no longer) (?:use|support|control|own|allow|run),
  we(?:'ve| have)? (?:just |recently |now )?(?:moved|switched|migrated|upgraded|downgraded|dropped|stopped using),
  we have (?:\\d+|two|three|four|five) (?:environments|services|regions|databases|packages|apps),
  (?:this|the|our) (?:project|repo|repository|codebase|app|team|monorepo) (?:now |only )?(?:uses|is|targets|requires|follows),
  our (?:customers|users|clients) (?:still |all |mostly )?(?:use|run|are on),
  our (?:\\w+ )?(?:convention|policy|rule|standard) is, one of our (?:\\w+ ){1,2}is, our (?:\\w+ ){1,2}(?:uses?|follows?|writes?|prefers?|(?:is|are) \\w+[_-]?case)`);
/** "X should do this and not that", or "first this, then that": a way of working, where a bare "should" is a request. */
const WEIGHS = has(
  `rather than, instead of, and not, (?:first|by \\w+)[^.]{0,50}(?:then|but) [^.]*(?:if|when|ties?|equal)`,
);
const DIRECTS = has(
  'should(?! have| be (?:a bit|more|less))(?<!\\b(?:i|you) should), needs? to(?<!\\b(?:i|you) needs? to)',
);
const PREREQUISITE =
  /^you(?:'ll)? (?:need|have) (?:to be |to have |an? |the )?[^,]{3,50} (?:to|before you can) (?:reach|access|connect|run|build|deploy|publish|push)\b/i;
const RANKS = scoped('take, pick, choose, prefer, sort, order, rank');
/** The look of a page is recorded in the page. */
const COSMETIC =
  has(`buttons?, icons?, colou?rs?, fonts?, margins?, padding, \\d+ ?px, tooltips?, labels?, logo, spinner,
  click\\w*, press\\w*, hover\\w*, cent(?:ered|red), bold, wording, modal, banner, heading, sticky, sidebar, layout, overlap\\w*, scroll\\w*`);

const PASSIVE_ABSOLUTE =
  /^(?!the |my )(?:\S+ ){1,3}are (?:always|never) (?:\w+ed|written|sent|kept|shown|built|run|in)\b/i;
const ABOUT_REPLIES = has(
  'answers?, repl(?:y|ies), responses?, summar(?:y|ies), explanations?, spelling, english, tone',
);

function namesAChoice({ written }: Statement): boolean {
  return isConcrete(written) || hasProperName(written);
}

function namesATool({ written }: Statement): boolean {
  return words(written).some((word) => categoryOf(word) !== undefined);
}

function isOrder({ text, ordered }: Statement): boolean {
  return ordered || ORDER.test(text);
}

/** Whether an order is about a kind of thing, and so outlives the task in hand. */
function isGeneral(statement: Statement): boolean {
  const { text, written, ordered } = statement;
  if (!isTechnical(written) || TASK.test(text) || PURPOSE.test(text) || isParticular(text)) return false;
  if (COSMETIC.test(text) && !GENERAL.test(text)) return false;
  if (FOR_A_KIND.test(text) && ORDER.test(text)) return true;
  const main = text.replace(/ (?:that|which) (?!all|every).*/, '');
  if (GENERAL.test(main) && !/\ball (?:of )?the\b/i.test(main)) {
    // "Add tests for every endpoint" is a job that gets finished, and "add types to all your functions" is not.
    return (
      (HABIT.test(text) && !ONE_SWEEP.test(text)) ||
      (ordered && ORDER.test(text) && (!/^add\b/i.test(text) || /\b(?:your|new|when)/.test(text)))
    );
  }
  if (DEFINITE_OBJECT.test(text) || !HABIT.test(text)) return false;
  return namesATool(statement) || /\b(?:use|prefer|avoid|stick|follow|keep \w+ \w+s)\b/i.test(text);
}

function isParticular(text: string): boolean {
  return PARTICULAR.test(
    text.replace(/this (?:repo|repository|project|codebase)|in here|first(?<=without .{1,35})/i, ''),
  );
}

function obliges({ text, written }: Statement): boolean {
  const binds =
    OBLIGATION.test(text) || GENERAL_SHOULD.test(text) || (PASSIVE_ABSOLUTE.test(text) && !TROUBLE.test(text));
  return (
    binds &&
    !/^(?:the new|this|these)\b/i.test(text) &&
    !COSMETIC.test(text) &&
    (isTechnical(written) || isConcrete(written) || (hasProperName(written) && !/\bwe\b/i.test(text)))
  );
}

function designs({ text, written, reasoned }: Statement): boolean {
  if (!WEIGHS.test(text) || COSMETIC.test(text) || !isTechnical(written)) return false;
  return /\bfirst\b|\bthen\b/.test(text)
    ? RANKS.test(text) && !/^\w+ the \w+ by /i.test(text)
    : reasoned && DIRECTS.test(text);
}

function informs(statement: Statement): boolean {
  return !isParticular(statement.text) && !statement.ordered && !COMMANDS.test(statement.text) && statesFact(statement);
}

function prohibits({ text, written }: Statement): boolean {
  if (!PROHIBITION.test(text) || /\bi (?:want|need)\b/i.test(text) || isParticular(text)) return false;
  if (!isTechnical(written) && !/\w\/(?:[ ,.]|$)/.test(written)) return false;
  return !DEFINITE_OBJECT.test(text) || /\b(?:generated|vendored|by hand|directly|manually|any ?more)\b/i.test(text);
}

/** The ways in which people state something lasting. The first that fits gives the kind. */
const FORMS: [NoteKind, (statement: Statement) => boolean][] = [
  ['constraint', ({ text }) => ABSOLUTE.test(text)],
  [
    'preference',
    (s) =>
      LIKING.test(s.text) &&
      (isTechnical(s.written) ||
        /\bin this (?:app|project|repo)/i.test(s.text) ||
        ABOUT_REPLIES.test(s.text) ||
        /^(?:i )?prefer /i.test(s.text)),
  ],
  ['decision', (s) => s.decided || (CHOOSES.test(s.text) && (namesAChoice(s) || isTechnical(s.written)))],
  ['fact', (s) => PRACTICE.test(s.text) && !TROUBLE.test(s.text) && (namesAChoice(s) || isTechnical(s.written))],
  ['constraint', (s) => s.standing && isOrder(s)],
  ['constraint', (s) => s.standing && !/\b(?:can|i)\b/i.test(s.text) && (isTechnical(s.written) || namesAChoice(s))],
  ['constraint', (s) => isOrder(s) && !TASK.test(s.text) && HABITUAL.test(s.text) && isTechnical(s.written)],
  ['constraint', obliges],
  ['constraint', prohibits],
  ['preference', isGeneral],
  ['fact', (s) => PREREQUISITE.test(s.written) && !s.troubled && namesAChoice(s)],
  ['decision', designs],
  ['fact', informs],
  ['constraint', ({ text }) => isForeignRule(text)],
];

/** The kind of note that a statement makes, if it makes one. */
export function kindOf(statement: Statement): NoteKind | undefined {
  return FORMS.find(([, fits]) => fits(statement))?.[0];
}
