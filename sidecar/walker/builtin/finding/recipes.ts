import type { ParsedTurn } from '../reading/exchange';
import type { Sentence } from '../reading/prose';
import { asSentence, HEDGED, isQuestion, standsAlone, TEMPORARY, unquoted, withoutOpeners } from '../reading/wording';
import { routineFinding } from './commands';
import type { NoteCandidate } from './finding';
import { routinesIn } from './shell';

const LONGEST_RECIPE_CHARS = 220;
const COMMAND = /`([\w./-]+ [^`]{2,150}|\.\/[^`]{2,80})`/;
/** "To seed the database, run `…`", "releases are cut with `…`", "run the tests with `…`". */
const HOW_TO =
  /^to [^,`]{4,70},? (?:you |just )?(?:run|use) `|^(?:we |you can )?(?:run|build|start|deploy|lint) [^`]{3,40} (?:with|via|using) `|^[^`]{3,50} (?:is|are|run|runs) (?:\w+ )?(?:with|via|by running) `/i;
/** "Force a rebuild: `…`" and "run `…` to seed the database", which from the person would be plain requests. */
const LABELLED = /^[A-Z][\w -]{4,40}: `|^(?:run|use) `[^`]+` (?:to|when|whenever) /i;
const EVERYDAY = /^(?:git|ls|cat|cd|grep|rg|find|rm|cp|mv|mkdir|echo|sed|head|tail|which|curl) /;

/** How a task is done, where the person says so, or the assistant sums up a command that it has seen succeed. */
export function findRecipes(exchange: ParsedTurn, recent: ParsedTurn[]): NoteCandidate[] {
  const succeeded = new Set(
    recent.flatMap(({ steps }) => steps.flatMap(({ call }) => (call?.ok ? [call.command] : []))),
  );
  const usable = (text: string) =>
    text.length <= LONGEST_RECIPE_CHARS &&
    !isQuestion(text) &&
    standsAlone(text) &&
    ![HEDGED, TEMPORARY].some((pattern) => pattern.test(unquoted(text)));

  const withCode = (sentences: Sentence[]) =>
    sentences.filter(({ text }) => text.includes('`')).map(({ text }) => withoutOpeners(text));
  const told = withCode(exchange.said).filter((text) => HOW_TO.test(text));
  const shown = withCode(succeeded.size > 0 ? (exchange.replies.at(-1) ?? []) : [])
    .filter((text) => HOW_TO.test(text) || LABELLED.test(text))
    .filter((text) => {
      const command = commandIn(text);
      return succeeded.has(command) && !EVERYDAY.test(command) && routinesIn(command).length === 0;
    });
  return [...told, ...shown].filter(usable).flatMap((text) => recipeOf(text, exchange.number));
}

function commandIn(text: string): string {
  return COMMAND.exec(text)?.[1] ?? '';
}

function recipeOf(text: string, turn: number): NoteCandidate[] {
  const command = commandIn(text);
  if (command === '') return [];
  const [routine] = routinesIn(command);
  if (routine && !routine.narrow && /`\.?$/.test(text)) return [{ ...routineFinding(routine, turn), amends: true }];
  const title = text.replace(COMMAND, '').replace(/\b(?:run|runs|running|via)\b/gi, '');
  return [{ form: 'rule', kind: 'procedure', title, body: asSentence(text), turns: [turn] }];
}
