import type { IncomingHttpHeaders } from 'node:http';
import { digest } from '../../transcripts/digest';
import { asObject, objectsIn, parseJson, nonEmptyString } from '../../transcripts/json';
import { headerOf, HEADERS } from '../http/headers';
import type { ModelRequest } from './model-request';

const PLAIN_ID = /^[\w.:@-]{1,200}$/;
const CLAUDE_CODE_SUMMARY = 'Your task is to create a detailed summary of';

/** The agent and conversation that a request comes from, as far as its headers and body show. */
export interface Sender {
  /** Set for an agent that writes its own transcript under the same conversation id. */
  agent?: 'claude-code' | 'codex';
  conversation?: string;
  /**
   * Labels a request that the user did not make, such as a subagent's or one for a title. It gets no notes and is not
   * kept.
   */
  backgroundTask?: string;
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
    const isSummary = steps
      .findLast(({ role }) => role === 'user')
      ?.texts.at(-1)
      ?.includes(CLAUDE_CODE_SUMMARY);
    const utility = objectsIn(fields.tools).length === 0 ? 'utility' : isSummary ? 'compaction' : undefined;
    return {
      agent: named ? undefined : 'claude-code',
      conversation,
      backgroundTask: header('x-claude-code-agent-id') ?? utility,
    };
  }
  if (session && (codexTurn ?? header('originator')?.startsWith('codex'))) {
    const kind = nonEmptyString(asObject(parseJson(codexTurn ?? '')).request_kind);
    const backgroundTask = header('x-openai-subagent') ?? (kind === 'turn' ? undefined : kind);
    return { agent: named ? undefined : 'codex', conversation, backgroundTask };
  }
  return { conversation };
}

/** The id of a conversation stored at OpenAI, whose requests hold only the new messages. */
export function storedConversationOf({ conversation }: ModelRequest['fields']): string | undefined {
  return nonEmptyString(conversation) ?? nonEmptyString(asObject(conversation).id);
}
