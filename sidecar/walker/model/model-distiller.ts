import type { ModelAnswer, AskModel, ModelCaller } from '../../models/callers';
import { promptText, type ModelPrompt } from '../../models/calls/call-types';
import { expectedBill, promptTokens } from '../../models/billing/bills';
import { parseSeat } from '../../models/seat-settings';
import { estimateTokens } from '../../models/token-estimates';
import { WaymarkError } from '../../protocol/errors';
import type { Fix } from '../../protocol/fixes';
import { parseAgentSeat } from '../../protocol/seat-agents';
import type { DistilResult, Distiller, DistilRequest } from '../distiller';
import { findKnownNotes, type ShownNote } from './known-notes';
import { withoutOthersRules } from './rule-guard';
import { renderInput } from './render-input';
import { INSTRUCTIONS, REMINDERS } from './system-prompt';
import { truncateRepetition, parseReply, replySchema } from './parse-reply';
import { MAX_OUTPUT_TOKENS, tokenBudgetFor } from './token-budget';
import { cleanDrafts } from './clean-drafts';

/** Low, so that values are copied and not varied, but above zero, so that a second try can differ. */
const TEMPERATURE = 0.2;

/** A distiller that prompts a model, and retries once if the reply is unusable. */
export function createModelDistiller(caller: ModelCaller): Distiller {
  const { name, specs: terms } = caller;
  const budget = tokenBudgetFor(terms.contextTokens);
  const windowIsFixed = parseSeat(name).kind === 'editor' || parseAgentSeat(name) !== undefined;
  const windowAdvice = windowIsFixed ? 'Seat a model with a larger window.' : 'If its window is larger, say so.';
  const windowFix: Fix | undefined = windowIsFixed
    ? undefined
    : { action: 'edit-model', model: name, field: 'context' };

  const promptFor = (request: DistilRequest, known: ShownNote[]): ModelPrompt => ({
    system: INSTRUCTIONS,
    messages: [{ role: 'user', content: renderInput(request, known, budget.extraTokens) }],
    maxOutputTokens: budget.outputTokens,
    temperature: TEMPERATURE,
    schema: replySchema(request.mayWait),
    shouldStop: (answer) => truncateRepetition(answer) !== undefined,
  });

  /**
   * The tokens left for the reply. Throws if too few are, since some servers silently truncate a long prompt, and turns
   * that the model never saw would be marked.
   */
  function spareTokens(prompt: ModelPrompt): number {
    const spare = terms.contextTokens - estimateTokens(promptText(prompt));
    if (spare >= budget.outputTokens) return spare;
    throw new WaymarkError(
      'model-context',
      `The turns do not fit the ${terms.contextTokens}-token window of "${name}". ${windowAdvice}`,
      windowFix,
    );
  }

  async function distil(request: DistilRequest, ask: AskModel): Promise<DistilResult> {
    const known = findKnownNotes(request);
    const prompt = promptFor(request, known);
    const spare = spareTokens(prompt);
    let answer = await ask(prompt);
    let distilled = parseAnswer(answer, request);
    if (!distilled && answer.stop !== 'refused') {
      answer = await ask(retryPrompt(prompt, answer, spare));
      distilled = parseAnswer(answer, request);
    }
    if (distilled?.kind === 'notes') {
      const notes = cleanDrafts(distilled.notes, known, request.turns);
      return { ...distilled, ...withoutOthersRules({ ...distilled, notes }, known, request.turns) };
    }
    if (distilled) return distilled;
    const problem = PROBLEMS[answer.stop ?? 'done'];
    const windowTooSmall = answer.stop === 'cut-off' && budget.outputTokens < MAX_OUTPUT_TOKENS;
    const advice = `Try again, or seat a stronger model.${windowTooSmall ? ` ${windowAdvice}` : ''}`;
    throw new WaymarkError(
      'bad-model-output',
      `The model "${name}" ${problem}. ${advice}`,
      windowTooSmall ? windowFix : undefined,
    );
  }

  return {
    name,
    capacityChars: budget.turnChars,
    estimate(request) {
      const input = promptTokens(promptFor(request, findKnownNotes(request)));
      return expectedBill(input, Math.min(budget.outputTokens, 60 + input / 16), terms.pricing);
    },
    distil: (request, context) => caller.call(context, (ask) => distil(request, ask)),
  };
}

const PROBLEMS = {
  done: 'did not answer with notes in the JSON form asked for',
  'cut-off': 'was cut off at its output limit before it finished its notes',
  refused: 'declined to read these turns',
};

/**
 * Parses a reply. One that was cut off counts only if it starts as JSON, since prose may merely quote the empty
 * template.
 */
function parseAnswer({ text, stop }: ModelAnswer, request: DistilRequest): DistilResult | undefined {
  if (stop === 'refused' || (stop === 'cut-off' && !text.trimStart().startsWith('{'))) return undefined;
  return parseReply(text, request);
}

function retryPrompt(prompt: ModelPrompt, { stop }: ModelAnswer, spareTokens: number): ModelPrompt {
  const cutOff = stop === 'cut-off';
  const reminder = cutOff ? REMINDERS.cutOff : REMINDERS.unreadable;
  const growth = Math.min(prompt.maxOutputTokens, (spareTokens - prompt.maxOutputTokens) / 2);
  return {
    ...prompt,
    messages: prompt.messages.map(({ role, content }) => ({ role, content: `${content} ${reminder}` })),
    maxOutputTokens: prompt.maxOutputTokens + (cutOff ? Math.floor(growth) : 0),
  };
}
