import type { IncomingHttpHeaders } from 'node:http';
import { fieldsOf } from '../../transcripts/json';
import type { Passage } from '../http/forward';
import { headerOf } from '../wire/headers';
import { messages } from '../wire/messages';
import { decoded } from '../wire/reply';
import { readRequest } from '../wire/request';
import { JsonText } from './json-text';

const BETA_HEADER = 'anthropic-beta';
const BETA = 'thinking-binding-controls-2026-08-01';
const MISMATCH = 'bound to a different conversation';

/**
 * Anthropic refuses a thinking block once anything before it has changed. After that refusal, this gives the same
 * request with leave to drop such blocks.
 */
export async function unbound(sent: Passage, headers: IncomingHttpHeaders, refusal: Buffer) {
  if (!(await decoded(headers, refusal)).includes(MISMATCH)) return undefined;
  const { text, fields } = readRequest(messages, sent.request.headers, sent.body);
  const thinking = fieldsOf(fields.thinking);
  const binding = fieldsOf(thinking.block_binding);
  // A model that binds its thinking is adaptive unless told otherwise. The other modes do not take the setting.
  const { type = 'adaptive' } = thinking;
  if ((type !== 'adaptive' && type !== 'enabled') || binding.prefix_mismatch_behavior) return undefined;

  const body = new JsonText(text);
  const dropping = { ...thinking, type, block_binding: { ...binding, prefix_mismatch_behavior: 'drop_block' } };
  body.remove(({ key }) => key === 'thinking');
  body.add('thinking', new JsonText(JSON.stringify(dropping)));
  const betas = new Set(headerOf(sent.request.headers, BETA_HEADER)?.split(/\s*,\s*/)).add(BETA);
  return { ...sent, body: Buffer.from(body.toString()), headers: { [BETA_HEADER]: [...betas].join(',') } };
}
