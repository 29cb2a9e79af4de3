import type { CacheMiss, PromptTokens } from '../../protocol/gateway';
import { digest } from '../../transcripts/digest';
import { asObject, isList, parseJson } from '../../transcripts/json';
import { BREAKPOINT } from '../rewriting/breakpoints';
import type { WireFormat } from '../wire/wire-format';

/** Providers do not cache shorter prompts. */
const MIN_CACHED_TOKENS = 1024;

/** A request as a provider's cache sees it: a digest for each part, in the order that the parts are read. */
export type PrefixDigests = [where: string, digest: string][];

export interface SentRequest {
  digests?: PrefixDigests;
  at: number;
  tokens?: PromptTokens;
}

export function prefixDigestsOf({ list }: WireFormat, body: string): PrefixDigests {
  const fields = asObject(parseJson(body));
  const items = fields[list];
  const parts: [string, unknown][] = [
    ['model', fields.model],
    ['tools', fields.tools],
    ['system', { content: fields.system ?? fields.instructions }],
    ...(isList(items) ? items : [{ role: 'user', content: items }]).map((item, at): [string, unknown] => [
      `${list}[${at}]`,
      item,
    ]),
  ];
  return parts.map(([where, part]) => [where, digest(JSON.stringify(part ?? null, normalise)).slice(0, 12)]);
}

/** A JSON replacer that drops what a cache ignores: breakpoints, and the list around a single text block. */
function normalise(key: string, value: unknown): unknown {
  if (key === BREAKPOINT) return undefined;
  const singleText = key === 'content' && isList(value) && value.length === 1 ? asObject(value[0]).text : undefined;
  return singleText ?? value;
}

/** Explains a cache miss. Undefined when the request extends the previous one and at least half of that was cached. */
export function findCacheMiss(before: SentRequest, { digests, tokens, at }: SentRequest): CacheMiss | undefined {
  const [where] = (digests && before.digests?.find(([, part], index) => digests[index]?.[1] !== part)) ?? [];
  if (where) return { cause: 'prefix', where };
  const expected = before.tokens?.input ?? (tokens?.cached === 0 ? tokens.input : 0);
  if (!tokens || expected < MIN_CACHED_TOKENS || tokens.cached >= expected / 2) return undefined;
  return { cause: 'gap', seconds: Math.max(0, Math.round((at - before.at) / 1000)) };
}
