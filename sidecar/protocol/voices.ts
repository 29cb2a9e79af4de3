/** Whose words a part of a conversation is. Only the person's `own` and `approved` words can make or change a rule. */
export const VOICES = ['own', 'approved', 'pasted', 'program', 'assistant'] as const;
export type Voice = (typeof VOICES)[number];

export interface Span {
  voice: Voice;
  text: string;
}
