import { failureOf } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import type { EditorProblem } from '../../webview/shared/messages';
import { escapeText, writeNotice, showProblem } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';
import { openingLine } from '../../sidecar/text/shorten';

const INSTRUCTIONS_DEADLINE_MS = 5000;
const OFFERED_INSTRUCTIONS = 8;

/** `/instruction NAME` applies a manual instruction to the rest of this conversation. Returns false if it cannot. */
export async function applyInstruction(turn: ParticipantTurn, target: Target, name: string): Promise<boolean> {
  const { host, stream, signal, record, conversation } = turn;
  const { instructions } = await host.request('instructions/list', { target }, signal);
  const found = instructions.find((one) => one.name.toLowerCase() === name.toLowerCase());
  const pulled = record.instructions ?? [];
  if (found) {
    const { names } = await host.request('instructions/context', { target, manual: [found.name] }, signal);
    const label = `**${escapeText(found.name)}**`;
    if (!names.includes(found.name)) {
      const why = found.problem ?? (found.text === '' ? 'It is empty.' : 'Memory is off for this project.');
      writeNotice(stream, `$(warning) ${label} cannot be followed. ${escapeText(why)}`);
      return false;
    }
    const known = found.mode === 'automatic' || pulled.includes(found.name);
    if (!known) record.instructions = [...pulled, found.name];
    writeNotice(
      stream,
      `$(checklist) ${known ? `Already following ${label}.` : `Following ${label} in this conversation.`}`,
    );
    return true;
  }

  const choices = instructions.filter((one) => one.mode === 'manual' && !pulled.includes(one.name));
  const problem = name === '' ? '' : 'No instruction has that name. ';
  if (choices.length === 0) {
    writeNotice(stream, `${problem}This project has no ${pulled.length > 0 ? 'other ' : ''}manual instruction.`);
    stream.button({ command: 'waymark.newInstruction', title: 'New Instruction' });
  } else {
    const listed = choices.map((one) => `- **${escapeText(one.name)}** ${escapeText(openingLine(one.text, 80))}`);
    writeNotice(stream, [`${problem}Give \`/instruction\` a name:`, '', ...listed].join('\n'));
  }
  conversation.followups = choices.slice(0, OFFERED_INSTRUCTIONS).map((one) => ({
    command: 'instruction',
    prompt: /\s/.test(one.name) ? `"${one.name}"` : one.name,
    label: `Follow ${one.name}`,
  }));
  return false;
}

/** The user's active instructions, which open every request. If they cannot be read, it warns and returns none. */
export async function activeInstructions({ host, stream, signal, target, record }: ParticipantTurn): Promise<string> {
  if (!target) return '';
  let problem: EditorProblem = { message: 'Reading them took too long.' };
  try {
    const asked = host.request('instructions/context', { target, manual: record.instructions });
    const context = await withDeadline(INSTRUCTIONS_DEADLINE_MS, signal, asked);
    if (context) return context.text;
  } catch (error) {
    // Recall has already reported the missing sidecar.
    problem = failureOf(error);
    if (problem.code === 'sidecar-unavailable') return '';
  }
  if (!signal.aborted) showProblem(stream, 'Answering without your instructions.', problem);
  return '';
}
