import type { Instruction } from '../protocol/instructions';
import { escapeMarkers } from '../text/escape-markers';
import { sha256 } from '../system/ids';

type Section = Pick<Instruction, 'name' | 'text'>;

const TAG = '<waymark-instructions>\n';
const OPENING = `${TAG}These are the person's standing instructions. Follow them. One replaces any earlier one of its name.\n`;
const CLOSING = '</waymark-instructions>';
const WITHDRAWN = 'This instruction has been withdrawn.';

const section = ({ name, text }: Section) => escapeMarkers(`\n# Instruction: ${name}\n${text}\n`);

export const sectionBytes = (instruction: Section) => Buffer.byteLength(section(instruction));

/** The same instructions always give the same bytes. Empty if there are none. */
export function renderInstructions(instructions: readonly Section[]): string {
  return instructions.length === 0 ? '' : OPENING + instructions.map(section).join('') + CLOSING;
}

/** Whether a text already contains rendered instructions, as a hooked agent's request does. */
export function containsInstructions(text: string): boolean {
  return text.includes(OPENING);
}

/**
 * The text to append to a conversation's context: new and changed instructions, and a notice for each removed one.
 * `delivered` maps the name of each instruction in the context to its digest, and is returned updated. An instruction
 * that does not fit is left whole for the next call.
 */
export function undeliveredInstructions(
  instructions: readonly Section[],
  delivered: Readonly<Record<string, string>>,
  roomBytes: number,
): { text: string; delivered: Record<string, string> } {
  const inContext = new Map(Object.entries(delivered));
  const digests = new Map(instructions.map(({ name, text }) => [name, sha256(text).slice(0, 12)]));
  const removed = [...inContext.keys()].filter((name) => !digests.has(name)).map((name) => ({ name, text: WITHDRAWN }));
  const sent: Section[] = [];
  let leftBytes = roomBytes - Buffer.byteLength(OPENING + CLOSING);
  for (const one of [...instructions, ...removed]) {
    const digest = digests.get(one.name);
    if (inContext.get(one.name) === digest || sectionBytes(one) > leftBytes) continue;
    leftBytes -= sectionBytes(one);
    sent.push(one);
    if (digest === undefined) inContext.delete(one.name);
    else inContext.set(one.name, digest);
  }
  return { text: renderInstructions(sent), delivered: Object.fromEntries(inContext) };
}
