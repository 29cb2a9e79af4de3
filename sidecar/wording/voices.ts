import type { Span, Voice } from '../protocol/voices';

/** The heading over a span, for the person who reads their own conversation. */
export const VOICE_HEADINGS: Record<Voice, string> = {
  own: 'You',
  approved: 'You approved',
  pasted: 'You pasted',
  program: 'A program',
  assistant: 'Assistant',
};

/** Whose words a passage is, for an agent that searched for it. */
export const VOICE_ATTRIBUTIONS: Record<Voice, string> = {
  own: 'the user',
  approved: 'approved by the user',
  pasted: 'someone else’s text, pasted by the user',
  program: 'a program, not the user,',
  assistant: 'the assistant',
};

/** The spans to show for a message. One that is all in its role's usual voice comes without any. */
export function shownSpans({ role, text, spans }: { role: string; text: string; spans?: Span[] }): Span[] {
  return spans ?? [{ voice: role === 'user' ? 'own' : 'assistant', text }];
}
