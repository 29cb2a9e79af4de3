import type { IncomingHttpHeaders } from 'node:http';
import { asObject } from '../transcripts/json';
import type { RetryOn400, ProxyRequest } from './http/forward';
import { headerOf } from './http/headers';
import { insertionsOf } from './memory-injector';
import type { RequestState } from './request-state';
import { EditableJson } from './rewriting/editable-json';
import { rewrite } from './rewriting/rewrite';
import { messages } from './wire/anthropic-messages';
import { readRequest } from './wire/model-request';
import { decodeBody } from './wire/reply-reader';

// Anthropic binds a thinking block to everything before it, and answers 400 once that prefix has changed. When the
// gateway caused the change, it retries once with the option that drops such blocks. It retries nothing else.

const BETA_HEADER = 'anthropic-beta';
const BETA = 'thinking-binding-controls-2026-08-01';
const MISMATCH = 'bound to a different conversation';

/** Whether this request is forwarded unchanged although its conversation's earlier requests were rewritten. */
function breaksPrefix({ bypass, matched, policy }: RequestState): boolean {
  if (!bypass || !matched?.context.length) return false;
  if (insertionsOf(matched).length > 0) return true;
  try {
    return rewrite(matched.request, [], policy.rewriteOptions) !== undefined;
  } catch {
    // Rewriting may be what failed and forced the fallback, so assume that the prefix changed.
    return true;
  }
}

/**
 * Marks the turns of a request that breaks the prefix. Its reply's thinking is bound to the unmodified history, so
 * later, rewritten requests will be rejected too.
 */
export function recordPrefixBreak(state: RequestState): void {
  const { wire, matched } = state;
  try {
    if (wire.name === 'messages' && breaksPrefix(state))
      matched?.log.markLapsed(matched.context.map(({ turn }) => turn));
  } catch {
    // The log cannot be written. The mark stays in memory, and the request proceeds.
  }
}

/** The retry for this request, if the gateway changed its prefix. Errors that the client caused are passed on. */
export function boundThinkingRetry(state: RequestState): RetryOn400 | undefined {
  const { wire, matched, proxied, bypass } = state;
  if (wire.name !== 'messages') return undefined;
  // If the turn log could not be read, assume that earlier insertions are missing.
  const prefixChanged = matched
    ? matched.context.some(({ turn }) => turn.lapsed === true || turn.altered !== undefined) || breaksPrefix(state)
    : bypass?.cause === 'fallback';
  return prefixChanged ? (headers, errorBody) => withDroppedThinking(proxied, headers, errorBody) : undefined;
}

/** After a binding error, returns the same request with mismatched thinking blocks set to be dropped. */
async function withDroppedThinking(sent: ProxyRequest, headers: IncomingHttpHeaders, errorBody: Buffer) {
  if (!(await decodeBody(headers, errorBody)).includes(MISMATCH)) return undefined;
  const { text, fields } = readRequest(messages, sent.request.headers, sent.body);
  const thinking = asObject(fields.thinking);
  const binding = asObject(thinking.block_binding);
  // A model that binds its thinking is adaptive unless told otherwise. The other modes do not take the setting.
  const { type = 'adaptive' } = thinking;
  if ((type !== 'adaptive' && type !== 'enabled') || binding.prefix_mismatch_behavior) return undefined;

  const body = new EditableJson(text);
  const dropping = { ...thinking, type, block_binding: { ...binding, prefix_mismatch_behavior: 'drop_block' } };
  body.remove(({ key }) => key === 'thinking');
  body.add('thinking', new EditableJson(JSON.stringify(dropping)));
  const betas = new Set(headerOf(sent.request.headers, BETA_HEADER)?.split(/\s*,\s*/)).add(BETA);
  return { ...sent, body: Buffer.from(body.toString()), headers: { [BETA_HEADER]: [...betas].join(',') } };
}
