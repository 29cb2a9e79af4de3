import type { Answer, Ask, Caller } from '../../models/callers';
import { promptText, type Prompt } from '../../models/calls/exchange';
import { expectedBill, promptTokens } from '../../models/money/bills';
import { seatNamed } from '../../models/seats';
import { estimateTokens } from '../../models/tokens';
import { WaymarkError } from '../../protocol/errors';
import type { Distilled, Distiller, DistilRequest, KnownNote } from '../distiller';
import { renderInput } from './input';
import { INSTRUCTIONS, REMINDERS } from './instructions';
import { beforeLoop, parseReply, replySchema } from './reply';
import { MOST_OUTPUT_TOKENS, roomIn } from './token-budget';
import { tidied } from './tidying';

/** Low, so that values are copied and not varied, but above zero, so that a second try can differ. */
const TEMPERATURE = 0.2;

export function distillerOver(caller: Caller): Distiller {
  const { name, terms } = caller;
  const room = roomIn(terms.contextTokens);
  const moreRoom =
    seatNamed(name).kind === 'editor'
      ? 'Seat a model with a larger window.'
      : `If its window is larger, say so with "waymark model edit ${name} --context TOKENS".`;

  const promptFor = (request: DistilRequest): Prompt => ({
    system: INSTRUCTIONS,
    messages: [{ role: 'user', content: renderInput(request, room.extraTokens) }],
    maxOutputTokens: room.outputTokens,
    temperature: TEMPERATURE,
    schema: replySchema(request.mayWait),
    isEnough: (answer) => beforeLoop(answer) !== undefined,
  });

  /** Some servers cut an overlong prompt without a word, and the turns would be marked unread. */
  function spareTokens(prompt: Prompt): number {
    const spare = terms.contextTokens - estimateTokens(promptText(prompt));
    if (spare >= room.outputTokens) return spare;
    throw new WaymarkError(
      'model-context',
      `The turns do not fit the ${terms.contextTokens}-token window of "${name}". ${moreRoom}`,
    );
  }

  async function distil(request: DistilRequest, ask: Ask): Promise<Distilled> {
    const offered: KnownNote[] = [];
    const prompt = promptFor({
      ...request,
      related(text, limit) {
        const notes = request.related(text, limit);
        offered.push(...notes);
        return notes;
      },
    });
    const spare = spareTokens(prompt);
    let answer = await ask(prompt);
    let distilled = read(answer, request);
    if (!distilled && answer.stop !== 'refused') {
      answer = await ask(secondTry(prompt, answer, spare));
      distilled = read(answer, request);
    }
    if (distilled?.kind === 'notes') return { ...distilled, notes: tidied(distilled.notes, offered, request.turns) };
    if (distilled) return distilled;
    const problem = PROBLEMS[answer.stop ?? 'done'];
    const cramped = answer.stop === 'cut-off' && room.outputTokens < MOST_OUTPUT_TOKENS;
    const fix = `Try again, or seat a stronger model.${cramped ? ` ${moreRoom}` : ''}`;
    throw new WaymarkError('bad-model-output', `The model "${name}" ${problem}. ${fix}`);
  }

  return {
    name,
    capacityChars: room.turnChars,
    estimate(request) {
      const input = promptTokens(promptFor(request));
      return expectedBill(input, Math.min(room.outputTokens, 60 + input / 16), terms.pricing);
    },
    distil: (request, context) => caller.call(context, (ask) => distil(request, ask)),
  };
}

const PROBLEMS = {
  done: 'did not answer with notes in the JSON form asked for',
  'cut-off': 'was cut off at its output limit before it finished its notes',
  refused: 'declined to read these turns',
};

/** An empty form in a reply that was cut short is no verdict on the turns. */
function read({ text, stop }: Answer, request: DistilRequest): Distilled | undefined {
  if (stop === 'refused' || (stop === 'cut-off' && !text.trimStart().startsWith('{'))) return undefined;
  return parseReply(text, request);
}

function secondTry(prompt: Prompt, { stop }: Answer, spareTokens: number): Prompt {
  const cutOff = stop === 'cut-off';
  const reminder = cutOff ? REMINDERS.cutOff : REMINDERS.unreadable;
  const growth = Math.min(prompt.maxOutputTokens, (spareTokens - prompt.maxOutputTokens) / 2);
  return {
    ...prompt,
    messages: prompt.messages.map(({ role, content }) => ({ role, content: `${content} ${reminder}` })),
    maxOutputTokens: prompt.maxOutputTokens + (cutOff ? Math.floor(growth) : 0),
  };
}
