/** An agent that runs without its own interface may be driven by a script, or by a person through another app. */
import type { Span } from '../../protocol/voices';
import * as says from './wording';

/** How the agent was started: by a one-shot command such as `claude -p`, through an SDK, or in a way that is not recorded. */
export type Headless = 'cli' | 'sdk' | 'unknown';

export interface HeadlessMessage {
  headless: Headless;
  spans: Span[];
}

/** Past this, a prompt has room for a text that a script put in, whose wording proves nothing. */
const REMARK_CHARS = 400;

/**
 * Which of one conversation's headless messages a script wrote. A script asks once, or opens with a template. A person
 * goes on to answer, approve or ask again, or words a lone prompt as no script does.
 */
export function scriptedAmong<M extends HeadlessMessage>(messages: readonly M[]): M[] {
  const texts = messages.map(({ spans }) => spans.map(({ text }) => text).join(''));
  const words = messages.map(({ spans }) => ownWords(spans));
  const templated = says.TEMPLATE_WORDING.test(words[0] ?? '');
  const isDialogue = !templated && new Set(texts).size > 1;
  return messages.filter(({ headless }, index) => {
    const said = words[index] ?? '';
    if (headless === 'unknown') return messages.length === 1 && isOneShot(said);
    if (isDialogue) return says.TEMPLATE_WORDING.test(said);
    if (said.length > REMARK_CHARS || says.TEMPLATE_WORDING.test(said)) return true;
    if (says.LOOKS_AHEAD.test(said)) return false;
    if (templated) return !says.CONVERSATIONAL.test(said);
    if (says.SHAPES_THE_ANSWER.test(said)) return true;
    return !says.OPENS_WITH_ORDER.test(said) && (headless === 'cli' || !says.CONVERSATIONAL.test(said));
  });
}

/** With no record of a script, only its wording counts against a prompt. */
function isOneShot(said: string): boolean {
  return (says.TEMPLATE_WORDING.test(said) || says.ORDERS_THE_ANSWER.test(said)) && !says.LOOKS_AHEAD.test(said);
}

function ownWords(spans: readonly Span[]): string {
  return spans.flatMap(({ voice, text }) => (voice === 'own' ? text.trim() : [])).join('\n');
}
