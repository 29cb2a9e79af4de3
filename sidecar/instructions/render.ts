import type { Instruction } from '../protocol/instructions';
import { withoutMarkers } from '../text/markers';
import { sha256 } from '../system/ids';

type Section = Pick<Instruction, 'name' | 'text'>;

const TAG = '<waymark-instructions>\n';
const OPENING = `${TAG}These are the person's standing instructions. Follow them. One replaces any earlier one of its name.\n`;
const CLOSING = '</waymark-instructions>';
const WITHDRAWN = 'This instruction has been withdrawn.';

const section = ({ name, text }: Section) => withoutMarkers(`\n# Instruction: ${name}\n${text}\n`);

export const sectionBytes = (instruction: Section) => Buffer.byteLength(section(instruction));

/** The same instructions always give the same bytes. With none, there is no text. */
export function renderInstructions(instructions: readonly Section[]): string {
  return instructions.length === 0 ? '' : OPENING + instructions.map(section).join('') + CLOSING;
}

/** Whether some part of a model's context already carries instructions, as a hooked agent's request does. */
export function holdsInstructions(text: string): boolean {
  return text.includes(OPENING);
}

/**
 * What a context that only grows still lacks: new and changed instructions, and word of those that are gone. `given`
 * has the digest of each that it holds, by name. What does not fit is left for the next time, and nothing is cut.
 */
export function owedInstructions(
  instructions: readonly Section[],
  given: Readonly<Record<string, string>>,
  roomBytes: number,
): { text: string; given: Record<string, string> } {
  const held = new Map(Object.entries(given));
  const digests = new Map(instructions.map(({ name, text }) => [name, sha256(text).slice(0, 12)]));
  const gone = [...held.keys()].filter((name) => !digests.has(name)).map((name) => ({ name, text: WITHDRAWN }));
  const sent: Section[] = [];
  let leftBytes = roomBytes - Buffer.byteLength(OPENING + CLOSING);
  for (const one of [...instructions, ...gone]) {
    const digest = digests.get(one.name);
    if (held.get(one.name) === digest || sectionBytes(one) > leftBytes) continue;
    leftBytes -= sectionBytes(one);
    sent.push(one);
    if (digest === undefined) held.delete(one.name);
    else held.set(one.name, digest);
  }
  return { text: renderInstructions(sent), given: Object.fromEntries(held) };
}
