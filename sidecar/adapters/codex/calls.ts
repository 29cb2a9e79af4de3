/** Pairs Codex's tool calls with their outcomes, which may come in an output, in an event or in a later poll. */
import type { AnsweredQuestion } from '../../transcripts/answers';
import type { MessageMeta, TranscriptDraft } from '../../transcripts/draft';
import { type JsonObject, asObject, nonEmptyString, parseJson, textsOf } from '../../transcripts/json';
import { answeredQuestions } from './decisions';
import { commandsInScript, polledProcess, resultsPrinted } from './scripts';

/** "rejected by user approval settings" is a setting's doing. */
const DECLINED = /^.{0,60}rejected by user(?! approval)/;
const FAILED = /^(?:[\w ]{1,40} (?:failed|rejected)|aborted|execution error|failed)\b/;
/** The exit code of a process that Codex ended as it quit. */
const KILLED = -1;

export class CodexCalls {
  /** Whether this file has an event for each command that a script runs. */
  recordsCommands = false;
  private hasScripts = false;
  private readonly ids = new Set<string>();
  /** By process id, the call that started each process that is still running. */
  private readonly processes = new Map<string, string>();
  /** By call id, the arguments that are needed to interpret the call's output. */
  private readonly followUps = new Map<string, JsonObject>();
  /** The scripts that have not ended, by the id of their call and then by that of their cell. */
  private readonly scripts = new Map<string, string>();

  constructor(
    private readonly draft: TranscriptDraft,
    private readonly metaOf: (id: string, at: unknown) => MessageMeta,
  ) {}

  /** Whether the model made this call itself, and not from a script. */
  has(id: string): boolean {
    return this.ids.has(id);
  }

  readCall(id: string, item: JsonObject, at: unknown): void {
    const tool = nonEmptyString(item.name) ?? 'shell';
    const namespace = nonEmptyString(item.namespace)?.replace(/_+$/, '');
    const input = item.arguments ?? item.input ?? item.action;
    const text = nonEmptyString(input) ?? '';
    this.ids.add(id);
    this.draft.addCall(namespace?.startsWith('mcp') ? `${namespace}__${tool}` : tool, input, this.metaOf(id, at));
    if (['write_stdin', 'request_user_input', 'wait'].includes(tool)) this.followUps.set(id, asObject(parseJson(text)));
    if (item.type !== 'custom_tool_call' || tool === 'apply_patch') return;
    this.hasScripts = true;
    this.scripts.set(id, text);
  }

  /** Returns the questions that the output answers. */
  readOutput({ call_id: callId, output }: JsonObject, at: unknown): AnsweredQuestion[] {
    const { draft } = this;
    const id = nonEmptyString(callId) ?? '';
    const followUp = this.followUps.get(id);
    this.followUps.delete(id);
    if (!followUp && !draft.pendingCall(id)) return [];
    const { ok, declined, runningProcess, runningCell, printed } = callOutcome(output);
    if (runningProcess && !followUp) {
      this.processes.set(runningProcess, id);
      return [];
    }

    const scriptId = nonEmptyString(followUp?.cell_id) ?? id;
    const script = this.scripts.get(scriptId);
    this.scripts.delete(scriptId);
    if (script && runningCell) this.scripts.set(runningCell, script);
    else if (script && !this.recordsCommands) this.readScript(id, script, output, at);

    const polled = typeof followUp?.session_id === 'number' && this.processes.get(String(followUp.session_id));
    if (polled && ok !== undefined) draft.finishCall(polled, ok, printed);
    if (declined) draft.declineCall(id);
    else draft.finishCall(id, ok, printed);
    return followUp ? answeredQuestions(followUp, output) : [];
  }

  readCommandEvent(event: JsonObject, at: unknown): void {
    const { draft } = this;
    const { command, status, exit_code: code, aggregated_output: output } = event;
    if (event.source === 'user_shell') return;
    const started = this.processes.get(nonEmptyString(event.process_id) ?? '');
    const id = started && !this.ids.has(idOf(event)) && draft.pendingCall(started) ? started : idOf(event);
    const inScript = id !== started && this.addInnerCall(id, 'exec_command', { command }, at);
    this.recordsCommands ||= inScript;
    if (status === 'declined') draft.declineCall(id);
    else if (typeof code === 'number') draft.finishCall(id, code === KILLED ? undefined : code === 0, output);
    else if (inScript) draft.finishCall(id, status === 'failed' ? false : undefined, output);
  }

  readEditEvent(event: JsonObject, at: unknown): void {
    const changes = Object.entries(asObject(event.changes));
    const paths = changes.flatMap(([path, change]) => [path, ...textsOf(asObject(change).move_path)]);
    this.addInnerCall(idOf(event), 'apply_patch', { paths }, at);
    this.finish(event, event.success === true);
  }

  readMcpEvent(event: JsonObject, at: unknown): void {
    const { server, tool, arguments: input } = asObject(event.invocation ?? event);
    if (typeof server === 'string' && typeof tool === 'string')
      this.addInnerCall(idOf(event), `mcp__${server}__${tool}`, input, at);
    const { Ok: result } = asObject(event.result);
    this.finish(event, result !== undefined && asObject(result).isError !== true);
  }

  private finish(event: JsonObject, succeeded: boolean): void {
    if (event.status === 'declined') this.draft.declineCall(idOf(event));
    else this.draft.finishCall(idOf(event), succeeded || event.status === 'completed');
  }

  /** Adds a call that a script made. Its event may come after the turn's end, and does not reopen the turn. */
  private addInnerCall(id: string, tool: string, input: unknown, at: unknown): boolean {
    if (id === '' || this.ids.has(id) || !(this.hasScripts || id.startsWith('exec-'))) return false;
    const { replying } = this.draft;
    this.draft.addCall(tool, input, this.metaOf(id, at));
    this.draft.replying = replying;
    return true;
  }

  /** A result belongs to a command only if the script printed one for each. */
  private readScript(callId: string, script: string, output: unknown, at: unknown): void {
    const commands = commandsInScript(script);
    const results = resultsPrinted(output);
    const polled = commands.length === 0 && this.processes.get(polledProcess(script) ?? '');
    if (polled && results.length === 1) this.finishPrinted(polled, asObject(results[0]));
    for (const [index, command] of commands.entries()) {
      const id = `${callId}#${index + 1}`;
      if (!command || !this.addInnerCall(id, 'exec_command', { command }, at)) continue;
      if (commands.length === 1 && textsOf(output).some((text) => DECLINED.test(text.replace('Script error:\n', ''))))
        this.draft.declineCall(id);
      else this.finishPrinted(id, asObject(results.length === commands.length && results[index]));
    }
  }

  private finishPrinted(id: string, { exit_code: code, session_id: process, output }: JsonObject): void {
    if (typeof code === 'number') this.draft.finishCall(id, code === 0, output);
    else if (typeof process === 'number') this.processes.set(String(process), id);
    else this.draft.finishCall(id);
  }
}

function idOf(event: JsonObject): string {
  return nonEmptyString(event.call_id ?? event.id) ?? '';
}

interface Outcome {
  ok?: boolean;
  declined?: boolean;
  runningProcess?: string;
  runningCell?: string;
  /** The tool's own output. */
  printed?: unknown;
}

/** Reads a call's outcome from the header that Codex puts before the tool's output. */
export function callOutcome(output: unknown): Outcome {
  const [text = ''] = textsOf(output);
  if (text.startsWith('{"output"')) {
    const { output: printed, metadata } = asObject(parseJson(text));
    const code = asObject(metadata).exit_code;
    return typeof code === 'number' ? { ok: code === 0, printed } : {};
  }
  const [header = ''] = text.slice(0, 300).split(/^Output:/m);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  if (code) return { ok: code === '0', printed: text.slice(header.length).replace(/^Output:/, '') };
  if (DECLINED.test(header)) return { ok: false, declined: true };
  if (FAILED.test(header)) return { ok: false, printed: text };
  return {
    runningProcess: /^Process running with session ID (\d+)/m.exec(header)?.[1],
    runningCell: /^Script running with cell ID (\S+)/.exec(header)?.[1],
  };
}
