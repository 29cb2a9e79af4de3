import type { Turn } from '../../distiller';
import { readTurn, type Exchange } from '../reading/exchange';
import { findCommands } from './commands';
import { discussionOf, settle, type Discussion } from './discussion';
import type { Finding } from './finding';
import { findAccepted } from './proposals';
import { findRecipes } from './recipes';
import { findCheckedResult, findConfirmedResult } from './results';
import { findRules } from './rules';

/** How many turns back the report of a fault may lie. */
const REPORT_TURNS = 4;

/**
 * What each turn adds or takes back, in order. A turn is judged only by what came before it, which is why walking
 * turn by turn ends in the same notes as an ingest. A finding with an empty body only withdraws what it replaces.
 */
export function* findingsByTurn(turns: Turn[]): Generator<[Turn, Finding[]]> {
  let recent: Exchange[] = [];
  let discussion: Discussion | undefined;
  let lastRules: Finding[] = [];
  for (const turn of turns) {
    const previous = recent.at(-1);
    const exchange = readTurn(turn, previous);
    recent = [...recent.slice(1 - REPORT_TURNS), exchange];
    discussion = discussionOf(exchange, discussion);
    const withdrawn = withdrawal(exchange, lastRules);
    const recipes = findRecipes(exchange, recent);
    const stated = findRules(exchange).filter((rule) => !recipes.some(({ body }) => body === rule.body));
    const accepted = stated.length === 0 ? findAccepted(exchange, previous) : undefined;
    lastRules = accepted ? [accepted] : stated;
    const findings = [
      withdrawn,
      ...lastRules,
      settle(discussion, exchange, lastRules),
      previous && findConfirmedResult(exchange, previous, recent),
      findCheckedResult(exchange, recent),
      ...findCommands(exchange),
      ...recipes,
    ];
    yield [turn, findings.filter((finding) => finding !== undefined)];
  }
}

/** "Scratch that" takes back the last thing that the person laid down. */
function withdrawal({ stance, number }: Exchange, lastRules: Finding[]): Finding | undefined {
  const rule = lastRules.at(-1);
  return stance === 'withdrawal' && rule ? { ...rule, body: '', turns: [number], replaces: [rule.body] } : undefined;
}
