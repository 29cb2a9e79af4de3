/** Finds the lasting choices that the person made by answering the agent's questions. */

import type { Message } from '../../transcripts/transcript';
import { spansOf } from '../../transcripts/voice';
import { DOUBTS } from './doubts';
import { asSentence } from './sentences';
import type { StatedSentence } from './statements';

export const CHOSEN_ANSWER = {
  name: 'answer to "which should we use?"',
  example: { question: 'Which queue should we use for invoice emails?', answer: 'pg-boss' },
} as const;

/** Other questions steer the task in hand, such as "Which approach should I take?". */
const WHICH_TO_USE =
  /^(?:which|what) (?!approach|option|strategy|name|branch|file)([\w -]{2,40}?) (?:should (?:we|i)|do you want (?:me )?to|would you like (?:me )?to) use( (?:for|as) [^?]{2,80})?\?$/i;
/** An option's label is a name of a word or two, which its description may follow. */
const NAMED_OPTION =
  /^(?!(?:yes|no|none|other|both|neither|skip|keep|you)\b)([\w@./+#-]+(?: [\w.+#-]+)?)(?: \(recommended\))?(?:: (.{1,200}))?$/i;

export function chosenAnswersIn(message: Message): StatedSentence[] {
  const spans = spansOf(message).filter(({ text }) => text.trim() !== '');
  return spans.flatMap(({ voice, text }, index) => {
    const answer = spans[index + 1];
    const isOnlyAnswer = (spans[index + 2]?.voice ?? 'assistant') === 'assistant';
    if (voice !== 'assistant' || (answer?.voice !== 'approved' && answer?.voice !== 'own') || !isOnlyAnswer) return [];
    const [, role, purpose = ''] = WHICH_TO_USE.exec(text.trim()) ?? [];
    const [, choice, reason] = NAMED_OPTION.exec(answer.text.trim()) ?? [];
    if (role === undefined || choice === undefined || (answer.voice === 'own' && choice.includes(' '))) return [];
    const decision = `Use ${choice} as the ${role}${purpose}.`;
    if (DOUBTS.some(({ pattern }) => pattern.test(decision))) return [];
    return [
      { form: CHOSEN_ANSWER.name, kind: 'decision', body: reason ? `${decision} ${asSentence(reason)}` : decision },
    ];
  });
}
