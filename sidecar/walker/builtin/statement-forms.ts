/** The ways of stating something lasting that the extractor knows. A test runs each form's example. */

import type { NoteKind } from '../../protocol/kinds';
import { TOOL_GROUPS } from '../../text/known-tools';
import { words } from '../../text/words';
import { anyOf, containing, startingWith } from './phrases';

export interface StatementForm {
  name: string;
  example: string;
  kind: NoteKind;
  /** Tested on a sentence whose quotations are masked. */
  pattern: RegExp;
  /** The words themselves say that it lasts, so it also counts in a long message, and whatever it is about. */
  explicit?: true;
  /** It is often about one feature, so it is given when its subject comes up and not in every conversation. */
  narrow?: true;
  /** A further condition on the sentence as it was written. */
  requires?: (sentence: string) => boolean;
}

const KNOWN_TOOLS = new Set(TOOL_GROUPS.flatMap(({ names }) => names.split(' ')));
const CODE_NAME = /`|\p{L}[_/.]\p{L}|\p{Ll}\p{Lu}|\d|--\w/u;

function namesKnownTool(text: string): boolean {
  return words(text).some((word) => KNOWN_TOOLS.has(word.toLowerCase()));
}

/** Whether it names a tool, a product, a number or something in code. */
export function namesSomething(text: string): boolean {
  return namesKnownTool(text) || CODE_NAME.test(text) || / \p{Lu}\p{L}/u.test(text);
}

/** The two words after the verb of choosing. */
const chosenIn = (sentence: string) =>
  /\b(?:use|using|prefer|(?:go|going|stick|sticking|switch|move|migrate) (?:with|to)|rid of)( \S+(?: \S+)?)/i.exec(
    sentence,
  )?.[1] ?? '';

/** An optional opening that says where a rule applies: "in this repo, ", "when naming tables ". */
const SCOPE = `(?:${anyOf('when(?:ever)?, before, after, for, in')} [^,;]{2,60}?,? )?`;
/** After "always" or "never", these report what happens and give no order. */
const NOT_AN_ORDER = `(?!${anyOf(`\\w*[^\\Wse]ed, \\w*[^\\Wsu]s, \\w{3,}ing, mind, seen, heard, had, been, got, saw,
  thought, knew, did, was, were, the, an?, good, nice, happy, glad, great, better, worth, here, again, on, in, for`)}\\b)`;
const ORDER_VERB = anyOf(`use, run, try, attempt, add, write, keep, put, prefer, follow, check, update, include, ask,
  name, call, make sure, ensure, avoid, don't, do not, create, start, end, commit, test, document, tell, remember to`);
const ADVERB = '(?:\\w+ly |just |also |much |still |now |all )?(?:just )?';
/** Opens a phrase that points at one thing in the task, or at nothing. */
const PARTICULAR = anyOf(`the, these, those, my, your, some, both, it, this, that, there, we, you, i, they, them, now,
  anything, everything, something`);
/** A plural without an article, which speaks of a whole kind of thing: "new endpoints". */
const KIND_OF_THING = `(?!${PARTICULAR}\\b)(?:(?!${PARTICULAR} )[\\w.-]+ ){0,2}[\\w-]+[^\\Wsui]s`;
/** A few words that name their own subject. */
const SUBJECT = `(?!(?:it|they|there|that|which|what|now|i)\\b)(?:[^\\s,;:]+(?<!n't|not) ){1,5}`;

export const FROM_NOW_ON = containing(
  `from now on, from here on(?: out)?, going forward, moving forward(?=,), henceforth`,
);

/** The first form that fits decides the note's kind. */
export const STATEMENT_FORMS: readonly StatementForm[] = [
  {
    name: 'always or never',
    example: 'Never edit files under gen/ by hand.',
    kind: 'constraint',
    explicit: true,
    pattern:
      startingWith(`${SCOPE}(?:(?:we|you) (?:should |must |need to |have to |want to )?|let's |(?:make sure|remember|be sure) (?:to|you|we) )?(?:always|never) ${NOT_AN_ORDER}\\S+,
      ${SCOPE}(?:don't|do not|only) ever, under no circumstances, no matter what,? ${ORDER_VERB}`),
  },
  {
    name: 'new state of affairs',
    example: 'From now on the trial period is 14 days.',
    kind: 'decision',
    explicit: true,
    pattern: new RegExp(`^${FROM_NOW_ON.source},? (?:the|our) ${SUBJECT}(?:is|are) `, 'iu'),
  },
  {
    name: 'from now on',
    example: 'From now on, write commit messages in the imperative.',
    kind: 'constraint',
    explicit: true,
    pattern: new RegExp(
      `${FROM_NOW_ON.source}|^(?:in (?:the )?future|next time),? (?:please )?(?:${ORDER_VERB}|always|never) |^${ORDER_VERB} .* in (?:the )?future\\W*$`,
      'iu',
    ),
  },
  {
    name: 'labelled as a rule',
    example: 'Our convention is one migration per pull request.',
    kind: 'constraint',
    explicit: true,
    pattern:
      /^(?:(?:new |house |project |team )?(?:rule|convention|policy):|(?:our|the team's) (?:\w+ )?(?:convention|policy|rule) is|as a (?:general )?rule,?) /i,
  },
  {
    name: 'labelled as lasting',
    example: 'Remember that the billing service only accepts ISO dates.',
    kind: 'fact',
    explicit: true,
    pattern:
      /^(?:remember(?: that|[:,]|(?= (?:we|i|our) ))|(?:keep|bear) in mind(?: that|[:,])?|for future reference[:,]?|fyi[:,]?|(?:as a )?reminder[:,]) /i,
  },
  {
    name: 'said before',
    example: 'I already told you not to add emoji to commit messages.',
    kind: 'constraint',
    pattern:
      startingWith(`i(?:'ve| have)? (?:already )?(?:told|keep telling) you(?: before| already| \\w+ times)?,? (?:not to|to (?:not|never|always|stop|use)) \\S+,
      stop \\w{3,}ing ${KIND_OF_THING}`),
  },
  {
    name: 'decision taken',
    example: 'We decided to store money as integer cents.',
    kind: 'decision',
    explicit: true,
    pattern:
      startingWith(`(?:we|i|the team)(?:'ve| have| has)? ${ADVERB}(?:decided (?:to|on|that|against|not)|agreed (?:to|on|that)|settled on|chose(?= \\S+ (?:for|as|over) )|standardi[sz]ed on),
      (?:we should|we'll|let's) standardi[sz]e on, (?:decision|decided): \\S+`),
  },
  {
    name: 'move to something else',
    example: 'We moved to Postgres 16.',
    kind: 'decision',
    pattern:
      startingWith(`we(?:'ve| have)? ${ADVERB}(?:(?:moved|switched|migrated|upgraded|downgraded) (?:over |back |away )?(?:to|from|off)|renamed .+ to),
      we(?:'re| are) ${ADVERB}(?:switching|migrating|moving) (?:to|from|off)`),
    requires: (sentence) => namesSomething(sentence) || / from .+ to /i.test(sentence),
  },
  {
    name: 'something given up',
    example: "We're dropping zod because it slows cold starts.",
    kind: 'decision',
    pattern: startingWith(
      `we(?:'re| are|'ve| have)? (?:dropp(?:ing|ed)|stopped using|no longer (?:use|using|support)|not using) (?!${PARTICULAR}\\b|an? )\\S+`,
    ),
  },
  {
    name: 'choice of tool',
    example: 'Use pnpm, not npm.',
    kind: 'preference',
    pattern: startingWith(
      `${SCOPE}(?:(?:we|you) (?:should|must|need to|have to) )?(?:only )?(?:use|prefer|stick (?:to|with)|(?:don't|do not) use|stop using|get rid of) (?!.* to (?:find|check|see|look|test|verify|debug|fix|query|inspect)\\b)\\S+`,
    ),
    requires: (sentence) => namesKnownTool(chosenIn(sentence)),
  },
  {
    name: 'choice for a role',
    example: "Let's go with Fastify for the public API.",
    kind: 'decision',
    pattern:
      startingWith(`(?:let's|we'll|we will|we're going to|(?:i|we)(?: want|'d like| would like) to) (?:use|go with|stick (?:to|with)|(?:switch|migrate) to) (?!an? |the |option)\\S+(?: \\S+)?(?: (?:for|as|because|instead)\\b.*|\\W*$),
      we(?:'re| are) (?:going|sticking) with (?!option), (?:let's )?use (?:the )?\\S+ (?:library|package|framework|crate|gem) (?:for|to|instead),
      (?:(?:we|you) (?:should|must) )?use (?!an? |the |option)\\S+ (?:for|as) (?!${PARTICULAR} )\\S+`),
    requires: (sentence) => namesSomething(chosenIn(sentence)),
  },
  {
    name: 'one thing in place of another',
    example: 'Use records instead of classes for messages.',
    kind: 'decision',
    narrow: true,
    pattern: startingWith(
      `(?:let's |(?:we|you) (?:should|must|need to) |(?:i|we) want (?:you )?to )?use (?!${PARTICULAR} )(?:\\S+ ){0,3}\\S+(?: instead of| rather than|,? not) (?!${PARTICULAR}\\b)\\S+`,
    ),
  },
  {
    name: 'named convention',
    example: 'Follow the BEM naming convention.',
    kind: 'preference',
    pattern:
      /^(?:use|follow) (?!(?:the )?(?:same|existing|current|new|old|correct|right) )[^.;]{3,60} (?:conventions?|(?:directory|folder|project) (?:layout|structure)|naming(?: scheme)?|cod(?:e|ing) style|style guide)\W*$/i,
  },
  {
    name: 'how we work',
    example: 'We use Postgres 15.',
    kind: 'fact',
    pattern: startingWith(`${SCOPE}we ${ADVERB}(?:use|deploy (?:to|on|with)|host|target|support|follow),
      (?:we(?:'re| are)|i(?:'m| am)) ${ADVERB}(?:using|(?:running|developing|working|on)(?=.* (?:windows|mac|linux|ubuntu|wsl))) (?!the |it )\\S+, i ${ADVERB}use (?!the |it )\\S+,
      (?:this|our|the) (?:project|repo|repository|codebase|monorepo|team) ${ADVERB}(?:uses|targets|requires|follows|runs on)`),
    // With a "but", it describes something that is about to change.
    requires: (sentence) =>
      !/ but /i.test(sentence) && (namesSomething(sentence) || /windows|mac|linux|ubuntu|wsl/i.test(sentence)),
  },
  {
    name: 'what we only do, or do not',
    example: "We don't push to main, open a PR.",
    kind: 'constraint',
    pattern: startingWith(`we only (?!need|have|want|get|see|care)${NOT_AN_ORDER}\\w+,
      we ${ADVERB}(?:don't|do not) (?:use|allow|support|push|commit|merge|deploy|mock|store|log|edit|ship),
      we (?:shouldn't|should not|must not|mustn't) (?!need|be\\b|have (?:to|\\w+ed))\\S+`),
  },
  {
    name: 'standing wish',
    example: 'I always want the linter to run before a release.',
    kind: 'preference',
    pattern:
      startingWith(`i ${ADVERB}(?:always|never) (?:want|use), (?:i|we)(?: want|'d like| would like) (?:you |us )?to (?:avoid|always|never),
      (?:i|we) ${ADVERB}(?:don't|do not) want to (?:use|rely on|depend on)`),
  },
  {
    name: 'like or dislike',
    example: 'I prefer early returns over nested ifs.',
    kind: 'preference',
    pattern: startingWith(`(?:i|we) ${ADVERB}prefer (?!the |if |option)\\S+, prefer .+ over,
      i ${ADVERB}(?:hate|dislike|can't stand|(?:don't|do not) (?:like|want)) (?!to )(?:any )?${KIND_OF_THING}(?=[,.!]|$| and | in (?!the))`),
  },
  {
    name: 'rule for every one of a kind',
    example: 'All timestamps must be stored in UTC.',
    kind: 'constraint',
    pattern:
      startingWith(`(?:all|every|each|any|new) (?!of |the |\\d)(?:\\S+ ){1,4}(?:must|should|needs?|ha(?:s|ve) to)(?! pass| work| now| be (?:fine|ok|green|passing|fixed|updated)),
      (?:i|we)(?: want| like|'d like| would like) (?:all|every) (?!of |the )(?:\\S+ ){1,4}to, one \\S+(?: \\S+)? per (?:file|commit|module|folder|pull request|pr),
      use \\S+(?: \\S+)? (?:everywhere|throughout)`),
  },
  {
    name: 'rule for a kind',
    example: 'Handlers must not import the ORM.',
    kind: 'constraint',
    pattern:
      startingWith(`${KIND_OF_THING}(?: (?:like|that|which) [^,;]{3,80})? (?:must(?! have \\w+ed| pass)|should (?:always|never|only|not|use|follow|live|go)),
      ${KIND_OF_THING} are (?:always|never) (?:written|sent|kept|stored|logged|committed|edited|deleted)`),
  },
  {
    name: 'what something must always or never do',
    example: 'The importer should never overwrite an edited row.',
    kind: 'constraint',
    narrow: true,
    pattern: startingWith(
      `${SUBJECT}(?:(?:should|must|needs? to|has to) (?:always|never|only|be the only)|must not|mustn't) \\S+`,
    ),
  },
  {
    name: 'habit for an occasion',
    example: 'Run the linter before every commit.',
    kind: 'constraint',
    pattern:
      startingWith(`${ORDER_VERB} [^,;]{2,60} (?:whenever|(?:every|each) time (?:you|we)|(?:before|after) (?:every|each|any)|when \\w{3,}ing (?!the |it |on )),?\\s?\\S*,
      (?:whenever|(?:every|each|any) time) (?:you|we) [^,;]{3,80},\\s(?:please )?${ORDER_VERB}, when \\w{3,}ing ${KIND_OF_THING},\\s${ORDER_VERB}`),
  },
  {
    name: 'lasting ban',
    example: "Don't edit generated files by hand.",
    kind: 'constraint',
    pattern:
      startingWith(`(?:don't|do not|stop|no) .+ (?:by hand|anywhere|in (?:this|our) (?:repo|repository|project|codebase)|(?:in|to) commit messages),
      (?:don't|do not|avoid) (?:use|using|hard-?cod\\w+) ${KIND_OF_THING}(?=\\W*$|,)`),
  },
  {
    name: 'something ruled out',
    example: "I don't want to store card numbers in our database.",
    kind: 'decision',
    narrow: true,
    pattern:
      startingWith(`${SCOPE}(?:i|we) ${ADVERB}(?:don't|do not) want (?:to )?(?!to |need |have to |lose |${PARTICULAR} )\\S+ \\S+ \\S+,
      let's (?:try )?not (?:to )?(?!worry|bother|go|get|do|forget)\\w+ \\S+ \\S+`),
  },
  {
    name: 'kind of thing not to make',
    example: "Don't create summary documents.",
    kind: 'preference',
    narrow: true,
    pattern: startingWith(
      `(?:don't|do not|no need to) (?:add|create|write|generate|include|commit|leave) (?:any )?${KIND_OF_THING}(?=\\W*$|[,.] | (?:to|in|for|unless|without) (?!${PARTICULAR} ))`,
    ),
  },
  {
    name: 'wish for an occasion',
    example: "When I pass --quiet, I don't want the progress bar.",
    kind: 'preference',
    narrow: true,
    pattern: startingWith(
      `when(?:ever)? (?!you(?:'re| are) (?:done|finished))[^,;]{5,80},? (?:i|we) (?:don't |do not |only )?want \\S+ \\S+`,
    ),
  },
  {
    name: 'where things live',
    example: 'The migrations live in db/changes.',
    kind: 'fact',
    pattern:
      /^(?:the |our |all )?(?:[\w-]+ ){1,3}(?:(?:should )?(?:lives?|belongs?|go)|(?:is|are) (?:kept|stored)) (?:in|under) (?:`Q+`|\S*\/\S*)(?: now)?\W*$/i,
  },
  {
    name: 'how to do a job',
    example: 'To reseed the database, run `bin/seed --fresh`.',
    kind: 'procedure',
    pattern:
      /^to (?!reproduce|repro|see|fix|check|verify|confirm)[^,`]{4,70},? (?:you (?:need to |have to )?|just )?(?:run|use) `|^(?:(?:we|you can(?: \w+ly)?) (?:run|build|deploy|release|test|check) (?!it )[^`]{0,40}|[^`]{3,40} (?:is|are) (?:run|built|deployed|released|cut|generated) )(?:with|via|using) `/i,
  },
  {
    name: '"from now on", "always" or "never" in another language',
    example: 'A partir de ahora escribe los commits en inglés.',
    kind: 'constraint',
    pattern: new RegExp(
      containing(`a partir de (?:ahora|agora), de ahora en adelante, de agora em diante, désormais, dorénavant,
        à partir de maintenant, ab (?:jetzt|sofort), d'ora in poi, vanaf nu, od teraz, отныне, впредь, відтепер,
        ^(?:usa|use|utiliza) s[ie]e?mpre, ^s[ie]e?mpre us[ae], ^nunca (?:use|\\p{L}{2,}[ae]s(?<!mos)), ^utilisez? toujours, ^n'utilisez? jamais,
        ^(?:verwende|benutze|nutze) (?:immer|nie(?:mals)?), ^(?:всегда|никогда не) \\p{L}+(?:й|йте|ите|ь(?<!сь))`)
        .source +
        '|今後は|これからは|(?:必ず|常に|絶対に).*(?:て|ないで|こと|ください)[。！]?$|从现在(?:开始|起)|以后都|永远不要|一律|앞으로는|항상 .*(?:세요|줘)',
      'iu',
    ),
  },
  {
    name: 'choice of tool in another language',
    example: 'Usa Vitest en vez de Jest.',
    kind: 'decision',
    pattern: new RegExp(
      startingWith(`usa, usamos, utiliza, utilizamos, utilise, on utilise, verwende, benutze, nutze, wir (?:verwenden|nutzen),
        используй, используем, мы используем, użyj, używamy`).source +
        '|[a-z].*(?:[をで]使(?:って|う|い|用)|に(?:切り替え|移行し|統一し))|[a-z\\d] ?にして|(?:改用|统一用|我们用|请使用) ?[a-z]|[a-z] ?[을를]? ?사용(?:해|하)',
      'iu',
    ),
    requires: (sentence) => namesKnownTool(sentence) || /(?<!^)\b[A-Z]\w+|^[A-Z][a-z]*[A-Z]/.test(sentence),
  },
];
