import type { IncomingHttpHeaders } from 'node:http';
import { digest } from '../../transcripts/digest';
import { fieldsOf, itemsOf, parseJson, stringOf } from '../../transcripts/json';
import { headerOf, HEADERS } from './headers';
import type { ModelRequest } from './request';

const PLAIN_ID = /^[\w.:@-]{1,200}$/;
const CLAUDE_CODE_SUMMARY = 'Your task is to create a detailed summary of';

/** What a request says of where it comes from. */
export interface Sender {
  /** An agent that keeps its own transcript under the same id. */
  agent?: 'claude-code' | 'codex';
  conversation?: string;
  /** Names work that the person did not ask for, such as a subagent's or a title. It gets no notes and is not kept. */
  aside?: string;
}

export function senderOf(headers: IncomingHttpHeaders, { fields, steps }: ModelRequest): Sender {
  const header = (name: string) => headerOf(headers, name);
  const claude = header('x-claude-code-session-id');
  const codexTurn = header('x-codex-turn-metadata');
  const session = header('session-id') ?? header('session_id');
  const named = header(HEADERS.conversation);
  const id = named ?? claude ?? session ?? storedConversationOf(fields);
  const conversation = id === undefined || PLAIN_ID.test(id) ? id : digest(id);

  if (claude) {
    const summing = steps
      .findLast(({ role }) => role === 'user')
      ?.texts.at(-1)
      ?.includes(CLAUDE_CODE_SUMMARY);
    const chore = itemsOf(fields.tools).length === 0 ? 'chore' : summing ? 'compaction' : undefined;
    return { agent: named ? undefined : 'claude-code', conversation, aside: header('x-claude-code-agent-id') ?? chore };
  }
  if (session && (codexTurn ?? header('originator')?.startsWith('codex'))) {
    const kind = stringOf(fieldsOf(parseJson(codexTurn ?? '')).request_kind);
    const aside = header('x-openai-subagent') ?? (kind === 'turn' ? undefined : kind);
    return { agent: named ? undefined : 'codex', conversation, aside };
  }
  return { conversation };
}

/** The id of a conversation that OpenAI keeps, so that a request holds only what is new. */
export function storedConversationOf({ conversation }: ModelRequest['fields']): string | undefined {
  return stringOf(conversation) ?? stringOf(fieldsOf(conversation).id);
}
