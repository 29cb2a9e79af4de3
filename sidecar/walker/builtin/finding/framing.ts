import { anyOf, every, has, opens } from '../reading/phrases';
import { unquoted, withoutOpeners } from '../reading/wording';
import type { SentenceContext } from './setting';

/** What is known of a sentence once its framing is off. */
export interface Statement extends SentenceContext {
  /** With quotations blanked. */
  text: string;
  /** As it was written. */
  written: string;
  /** The person said that it holds from now on, or listed it among their rules. */
  standing: boolean;
  /** It was put as an order: "I want you to…", "make sure to…". */
  ordered: boolean;
  /** It was offered as something to know: "FYI", "remember that…". */
  told: boolean;
  /** The person asked in so many words that it be remembered. */
  reminded: boolean;
  /** It was labelled a decision. */
  decided: boolean;
  /** It comes with a reason. */
  reasoned: boolean;
}

const LASTING = anyOf(`from now on, from here on(?: out)?, (?:going|moving) forward, in (?:the )?future, henceforth,
  from this point (?:on|forward), starting (?:now|today)`);
const FROM_NOW_ON = new RegExp(`(?:,? |^)${LASTING}\\b,?`, 'i');
/** What led to a rule, as in "legal got back to us: from now on…". */
const BACKSTORY = new RegExp(`^[^"“]{3,160}(?::| [-—–]|;|, so|, and|, but) (?=${LASTING}\\b.{12})`, 'i');
const CALLS_IT_A_RULE = has(
  `the habit of, make it a (?:habit|rule|practice), (?:new|house|team|general) rule, as a rule`,
);

const TAKES_UP = has('you to start (?:using|adding|including|importing|implementing|writing|putting|running|ending)');

const FOR_THE_RECORD =
  has(`fyi, remember(?: that|(?=[:,])), (?:keep|bear) in mind, note that, for (?:future )?reference,
  for the record, so you know, be aware, heads[- ]up, for context, ^note(?=:), ^important(?=:), ^btw, ^by the way`);
const REMINDS = /^(?:(?:please|also|and),? )*remember(?: that|(?: this)?:) /i;
const REASONED = has('because, since, so, now that, given that');
const DECISION_LABEL =
  /^(?:(?:final|design|our|team|project) )?(?:decision|decided|agreed|convention|policy|constraint|requirement)(?: here)?: /i;

/** What people put before an order to soften or stress it. */
const ORDER_FRAME = new RegExp(
  `(?<=^|, |: )${anyOf(`(?:i|we)(?: also| really)?(?: want| need| expect|'d like| would like|'d also like) (?:you|us) to,
    (?:can|could|would|will) you(?: please)?, you(?: should| must| need to| have to|'ll need to)(?! not| be able| be on| see),
    (?:make|be) sure(?: that)? (?:to|you)(?!'), ensure(?: that)? you(?!'), (?:remember|don't forget) to,
    it(?:'s| is) (?:also |very )?(?:important|crucial|essential) (?:to|that you|that we|for you to),
    (?:get into the habit|make a habit) of, focus on(?= (?:using|adding|including|writing|keeping)), make it a (?:habit|rule|practice) to,
    i (?:also |now )?want to (?:emphasi[sz]e|stress|reiterate|remind you)(?: that| to| the importance of),
    (?:one of our|another|the|our|one)(?: \\S+){1,12}? is (?:to|that)(?= (?:always|never|we never|we always|start|end|use)),
    please`)} `,
  'i',
);
const ENSURE = every(has('(?:make sure|ensure) that(?= all| every| they)'));
const CONTEXT_LEAD = /^(?:(?:some |more )?context: |to clarify[,:] |the (?:thing|point|catch|issue) is(?: that|,) )/i;
const TOPIC_LEAD =
  /^(?:as for|regarding|when it comes to|speaking of|moving on to|in terms of|on the subject of)\b[^,]{0,70}, /i;
/** Words before a frame stay only if they say where the rule applies. */
const SETS_SCOPE = opens('when(?:ever)?, before, after, for, in, on, if, even, with, regarding, as for, unless, since');
const OPENING_CHARS = 32;
const MOST_FRAMES = 4;

/** Takes off the words that frame a rule, and notes what they said about it. */
export function unframed(sentence: string, setting: SentenceContext): Statement {
  const standing =
    setting.listed || FROM_NOW_ON.test(unquoted(sentence)) || CALLS_IT_A_RULE.test(sentence) || TAKES_UP.test(sentence);
  let written = withoutOpeners(withoutOpeners(sentence).replace(BACKSTORY, '').replace(FROM_NOW_ON, keepComma).trim());
  if (setting.corrects) written = written.replace(CONTEXT_LEAD, '');
  let ordered = false;
  for (let count = 0; count < MOST_FRAMES; count += 1) {
    const frame = ORDER_FRAME.exec(unquoted(written));
    if (!frame) break;
    ordered = true;
    const rest = withoutOpeners(written.slice(frame.index + frame[0].length));
    const lead = written.slice(0, frame.index);
    written = `${SETS_SCOPE.test(lead) ? lead : ''}${/ o[fn] $/.test(frame[0]) ? asOrder(rest) : rest}`;
  }
  written = written.replace(ENSURE, 'ensure').replace(/^start (?=\w+ing\b)(.*)/i, (_, rest: string) => asOrder(rest));
  written = written.replace(
    /^this is (?=an? \S+(?: \S+)? (?:managed|built|written|using|with|that)\b)(?=.{0,30}(?:repo|app|project|library|service|tool))/i,
    'The project is ',
  );
  const decided = DECISION_LABEL.test(written);
  written = withoutTopicLead(written.replace(DECISION_LABEL, ''));
  return {
    ...setting,
    text: unquoted(written),
    written,
    standing,
    ordered,
    decided,
    reminded: REMINDS.test(sentence),
    reasoned: REASONED.test(written),
    told: setting.noted || FOR_THE_RECORD.test(sentence.slice(0, OPENING_CHARS)),
  };
}

/** "When naming tables from now on, use…" keeps the comma that ends its first clause. */
function keepComma(match: string, offset: number): string {
  return offset > 0 && match.endsWith(',') ? ',' : '';
}

/** Drops "as for style, …" unless the rest leans on it, as in "regarding tables, name them…". */
function withoutTopicLead(text: string): string {
  const lead = TOPIC_LEAD.exec(text)?.[0];
  if (!lead) return text;
  const rest = withoutOpeners(text.slice(lead.length));
  if (!/\b(?:it|them|they|their)\b/.test(rest.slice(0, 40))) return rest;
  return `${lead.replace(/^(?:as for|regarding|when it comes to|speaking of|moving on to|in terms of)/i, 'For')}${rest}`;
}

const GERUNDS: Record<string, string> = {
  adding: 'add',
  avoiding: 'avoid',
  documenting: 'document',
  ending: 'end',
  following: 'follow',
  implementing: 'implement',
  importing: 'import',
  incorporating: 'incorporate',
  including: 'include',
  going: 'go',
  keeping: 'keep',
  naming: 'name',
  prefixing: 'prefix',
  putting: 'put',
  running: 'run',
  starting: 'start',
  storing: 'store',
  switching: 'switch',
  using: 'use',
  writing: 'write',
};

/** "Using pnpm" as "use pnpm". */
export function asOrder(phrase: string): string {
  return phrase.replace(/^(always |never )?(\w+ing)\b/i, (whole, adverb: string | undefined, gerund: string) => {
    const verb = GERUNDS[gerund.toLowerCase()];
    return verb ? `${adverb ?? ''}${verb}` : whole;
  });
}
