/** Whose words a part of a conversation is. Only the person's `own` and `approved` words can make or change a rule. */
export type Voice = 'own' | 'approved' | 'pasted' | 'program' | 'assistant';

export interface Span {
  voice: Voice;
  text: string;
}
