import { categoryOf } from '../../../text/known-tools';
import { words } from '../../../text/words';
import { textOf, type ParsedTurn } from '../reading/exchange';
import { anyOf, has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { gist, hasProperName, isConcrete } from '../reading/vocabulary';
import {
  asSentence,
  isQuestion,
  NARRATION,
  shortened,
  standsAlone,
  TEMPORARY,
  withoutOpeners,
} from '../reading/wording';
import type { NoteCandidate } from './finding';
import { asOrder } from './framing';

const LONGEST_PICK_CHARS = 80;
const LONGEST_OPTION_CHARS = 260;
const CLOSING_SENTENCES = 6;

const PROPOSES = new RegExp(
  `^${anyOf(`i(?:'d| would)? (?:recommend|suggest|propose)(?: that)?(?: we)?, my recommendation is(?: to)?, i'd, i would,
    (?:shall|should) we, we (?:could|should), how about(?: we)?, the (?:best|simplest|safest) (?:option|choice) is to`)} `,
  'i',
);
/** Verbs that choose how things are to be, where others only offer a piece of work. */
const LASTING_CHOICE =
  opens(`use, go(?:ing)? with, adopt(?:ing)?, switch(?:ing)?, standardi[sz](?:e|ing), stor(?:e|ing),
  keep, pin(?:ning)?, cap(?:ping)?, limit(?:ing)?, stick(?:ing)?, treat(?:ing)?, requir(?:e|ing), represent(?:ing)?`);
const PICKS = /^(?:let's |we'll |i'll |i'd )?(?:go with|go for|do|take|use|pick|choose|try) (?:the )?|^the /i;
const ASKED_FOR = / for ((?:the |our )?(?!this|that|it|me|us)[\w-]+(?: [\w-]+){0,2})\?/;
const ORDINALS = ['first', 'second', 'third', 'fourth'];
const OFFERS_CHOICE = has('options?, approach(?:es)?, alternatives?, ways, choices, which, either');
const ABOUT_THE_WORK = has('proceed, continue, next, first, now, would you like, want me');
const CHORE = opens(
  'create, add, update, write, implement, run, check, commit, read, test, fix, look, search, continue, proceed, wait, skip, show, review',
);

/** What the person settles with a bare "yes" or "option 2", in the words in which the assistant offered it. */
export function findAccepted(exchange: ParsedTurn, previous: ParsedTurn | undefined): NoteCandidate | undefined {
  const offer = previous?.replies.at(-1);
  const said = textOf(exchange.said);
  if (!previous || !offer || TEMPORARY.test(said) || said.includes('?')) return undefined;
  const body =
    answeredMenu(said, offer) ??
    pickedOption(exchange, offer, previous) ??
    (exchange.stance === 'assent' ? proposalIn(offer) : undefined);
  if (body === undefined) return undefined;
  return { form: 'rule', kind: 'decision', body, turns: [previous.number, exchange.number] };
}

/** A question with labelled answers, of which the person gives one label back. */
function answeredMenu(label: string, offer: Sentence[]): string | undefined {
  const at = offer.findIndex(({ text }) => label !== '' && text.startsWith(`${label}: `));
  const answer = offer[at]?.text.slice(label.length + 2);
  const question = offer.slice(0, Math.max(at, 0)).findLast(({ text }) => text.endsWith('?'))?.text;
  if (answer === undefined || question === undefined || ABOUT_THE_WORK.test(question)) return undefined;
  const matter = question
    .slice(0, -1)
    .replace(/^(how|where|when|what|which\b.*?) (?:should|do|shall) (?:we|i) /i, '$1 to ')
    .replace(/^(how|where|when|what) should (.+?) be /i, '$1 $2 should be ');
  const open = /^(?:how|where|when|what|which)\b/i.test(matter) && standsAlone(matter);
  const body = open ? `${matter}: ${answer}` : answer;
  return open || (standsAlone(answer) && gist(answer).size >= 5) ? asSentence(body) : undefined;
}

function proposalIn(offer: Sentence[]): string | undefined {
  const proposals = offer
    .slice(-CLOSING_SENTENCES)
    .map(({ text }) => withoutOpeners(text))
    .filter((text) => PROPOSES.test(text));
  // A "yes" to several proposals, or to "this or that", chooses none of them.
  const [proposal] = proposals;
  if (proposal === undefined || proposals.length > 1 || (isQuestion(proposal) && / or /.test(proposal)))
    return undefined;
  const choice = asOrder(proposal.replace(PROPOSES, ''));
  const exact = isConcrete(choice) || hasProperName(choice);
  return LASTING_CHOICE.test(choice) && exact && standsAlone(choice) ? asSentence(choice) : undefined;
}

function pickedOption({ said }: ParsedTurn, offer: Sentence[], previous: ParsedTurn): string | undefined {
  const pick = withoutOpeners(said[0]?.text ?? '').replace(/^fine,? /i, '');
  if (pick === '' || pick.length > LONGEST_PICK_CHARS) return undefined;
  const chosen = pick
    .replace(PICKS, '')
    .replace(/(?:[.!]|,.*| [-—–] .*| please| then| it is)+$/i, '')
    .toLowerCase();
  const category = categoryOf(chosen);
  if (category && (PICKS.test(pick) || gist(textOf(offer)).has([...gist(chosen)][0] ?? ''))) {
    const spelt = words(textOf(offer)).find((word) => word.toLowerCase() === chosen) ?? chosen;
    const purpose = ASKED_FOR.exec(textOf(previous.said))?.[1];
    return purpose ? `Use ${spelt} for ${purpose}.` : `Use ${spelt}.`;
  }
  if (!OFFERS_CHOICE.test(textOf([...previous.said, ...offer]))) return undefined;
  const option = optionText(offer, placeOf(chosen));
  if (option === undefined || CHORE.test(option) || NARRATION.test(option) || !standsAlone(option)) return undefined;
  return gist(option).size >= 3 ? asSentence(`Chosen approach: ${shortened(option, LONGEST_OPTION_CHARS)}`) : undefined;
}

/** Which option "2", "option b" or "second one" is, counting from 1. Zero when the words pick none. */
function placeOf(chosen: string): number {
  const mark = /^(?:option |approach |number |#)?(\w+)(?: one| option| approach)?$/.exec(chosen)?.[1] ?? '';
  if (/^\d$/.test(mark)) return Number(mark);
  return (mark.length === 1 ? 'abcd'.indexOf(mark) : ORDINALS.indexOf(mark)) + 1;
}

function optionText(offer: Sentence[], place: number): string | undefined {
  if (place === 0) return undefined;
  const marks = [String(place), 'abcd'.charAt(place - 1)];
  const heading = new RegExp(`^(?:option|approach) [${marks.join('')}]\\b[:.) —–-]*`, 'i');
  const headed = offer.find(({ text }) => heading.test(text));
  if (headed) return headed.text.replace(heading, '').replace(/ ?\(recommended\)/i, '');
  const items = offer.filter(({ item }) => item !== undefined && marks.includes(item.toLowerCase()));
  // With several numbered lists in the reply, a number does not say which was meant.
  return new Set(items.map(({ paragraph }) => paragraph)).size === 1 ? items[0]?.text : undefined;
}
