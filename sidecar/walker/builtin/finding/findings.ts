import type { Turn } from '../../distiller';
import { readTurn, type ParsedTurn } from '../reading/exchange';
import { filledOut } from './choices';
import { findCommands } from './commands';
import { discussionOf, settle, type Discussion } from './discussion';
import type { NoteCandidate } from './finding';
import { findOutcomes } from './outcomes';
import { findPlaces } from './places';
import { findAccepted } from './proposals';
import { findRecipes } from './recipes';
import { findRules } from './rules';

/** How many turns back the report of a fault may lie. */
const REPORT_TURNS = 4;
/** These keep nothing from turn to turn, so the background is spared them. */
const FINDERS_OF_WORK = [findCommands, findOutcomes, findPlaces];

/** A finding, with the time of the turn that gave it. */
export interface DatedCandidate {
  finding: NoteCandidate;
  saidAt: string | undefined;
}

/**
 * What each new turn adds or takes back, in order, with `undefined` wherever the caller may pause. A turn is judged
 * only by what came before it, which is why walking turn by turn ends in the same notes as an ingest. A finding with an
 * empty body only withdraws what it replaces.
 */
export function* findingsIn(background: Turn[], turns: Turn[]): Generator<DatedCandidate | undefined> {
  const exchanges: ParsedTurn[] = [];
  let discussion: Discussion | undefined;
  for (const turn of background) {
    const exchange = yield* readTurn(turn, exchanges.at(-1));
    exchanges.push(exchange);
    discussion = discussionOf(exchange, discussion);
    yield;
  }
  // Of the background, only the discussion that is still under way can bear on a new turn.
  const from = background.length - (discussion?.exchanges.length ?? 0);
  discussion = undefined;
  let lastRules: NoteCandidate[] = [];
  for (const [index, turn] of [...background, ...turns].entries()) {
    if (index < from) continue;
    const previous = exchanges[index - 1];
    const exchange = (exchanges[index] ??= yield* readTurn(turn, previous));
    const recent = exchanges.slice(Math.max(0, index + 1 - REPORT_TURNS), index + 1);
    discussion = discussionOf(exchange, discussion);
    yield;
    const withdrawn = withdrawal(exchange, lastRules);
    const recipes = findRecipes(exchange, recent);
    const stated = (yield* findRules(exchange)).filter((rule) => !recipes.some(({ body }) => body === rule.body));
    const accepted = stated.length === 0 ? findAccepted(exchange, previous) : undefined;
    lastRules = (accepted ? [accepted] : stated).map((rule) => filledOut(rule, recent, lastRules));
    yield;
    const settled = settle(discussion, exchange, lastRules);
    yield;
    if (index < background.length) continue;
    const saidAt = turn.messages.at(-1)?.at;
    for (const finding of [withdrawn, ...lastRules, settled, ...recipes]) yield finding && { finding, saidAt };
    for (const find of FINDERS_OF_WORK) {
      yield;
      for (const finding of find(exchange, recent)) yield { finding, saidAt };
    }
  }
}

/** "Scratch that" takes back the last thing that the person laid down. */
function withdrawal({ stance, number }: ParsedTurn, lastRules: NoteCandidate[]): NoteCandidate | undefined {
  const rule = lastRules.at(-1);
  return stance === 'withdrawal' && rule ? { ...rule, body: '', turns: [number], replaces: [rule.body] } : undefined;
}
