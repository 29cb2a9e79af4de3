const TAG = '(?:think|thinking|thought|reasoning)';
const OPENING = new RegExp(`^\\s*<${TAG}>`, 'i');
const CLOSING = new RegExp(`</${TAG}>`, 'i');
const ANSWER_FIRST = /^\s*(?:\{|```)/;

/**
 * Separates an answer from the reasoning that some models write before it in tags. A chat template may have opened
 * the tag already, so the closing one is enough; a tag that never closes means that the answer never began.
 */
export function splitReasoning(text: string): { answer: string; reasoning: string } {
  const closing = ANSWER_FIRST.test(text) ? null : CLOSING.exec(text);
  if (!closing) return OPENING.test(text) ? { answer: '', reasoning: text } : { answer: text, reasoning: '' };
  const end = closing.index + closing[0].length;
  const rest = text.slice(end);
  const { answer, reasoning } = OPENING.test(rest) ? splitReasoning(rest) : { answer: rest, reasoning: '' };
  return { answer: answer.trimStart(), reasoning: text.slice(0, end) + reasoning };
}
