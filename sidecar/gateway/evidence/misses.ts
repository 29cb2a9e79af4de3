import type { Miss, PromptTokens } from '../../protocol/gateway';
import { digest } from '../../transcripts/digest';
import { fieldsOf, isList, parseJson } from '../../transcripts/json';
import { BREAKPOINT } from '../rewriting/breakpoints';
import type { Wire } from '../wire/wire';

/** Providers cache no prompt that is shorter. */
const LEAST_CACHED_TOKENS = 1024;

/** A request as a provider's cache sees it: a digest for each part, in the order that the parts are read. */
export type Outline = [where: string, digest: string][];

export interface Sent {
  outline?: Outline;
  at: number;
  tokens?: PromptTokens;
}

export function outlineOf({ list }: Wire, body: string): Outline {
  const fields = fieldsOf(parseJson(body));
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
  return parts.map(([where, part]) => [where, digest(JSON.stringify(part ?? null, asCached)).slice(0, 12)]);
}

/** Where a breakpoint sits, and whether a lone text is in a list, make no difference to a cache. */
function asCached(key: string, value: unknown): unknown {
  if (key === BREAKPOINT) return undefined;
  const lone = key === 'content' && isList(value) && value.length === 1 ? fieldsOf(value[0]).text : undefined;
  return lone ?? value;
}

/** Undefined when a request extends the one before it and the provider had most of that cached. */
export function missOf(before: Sent, { outline, tokens, at }: Sent): Miss | undefined {
  const [where] = (outline && before.outline?.find(([, part], index) => outline[index]?.[1] !== part)) ?? [];
  if (where) return { cause: 'prefix', where };
  const expected = before.tokens?.input ?? (tokens?.cached === 0 ? tokens.input : 0);
  if (!tokens || expected < LEAST_CACHED_TOKENS || tokens.cached >= expected / 2) return undefined;
  return { cause: 'gap', seconds: Math.max(0, Math.round((at - before.at) / 1000)) };
}
