import type { IncomingHttpHeaders } from 'node:http';
import type { Endpoint } from '../models/calls/exchange';
import { isUsableKey } from '../models/keys';
import { pathUpstream } from './http/upstream';
import { credentialsOf, headerOf } from './wire/headers';
import type { Wire } from './wire/wire';

/** Claude's and Google's logins, any JSON Web Token such as ChatGPT's, and GitHub Copilot's. */
const SUBSCRIPTION_TOKEN = /^(?:sk-ant-(?:oat|ort|sid)|ya29\.|eyJ[\w-]*\.[\w-]*\.|tid=|gh[ou]_)/;

/** The model that answered a conversation, and what the walker would need in order to call it. */
export interface Offer {
  endpoint: Endpoint;
  /** `withheld` is a credential that was not kept for want of the opt-in, and `barred` one that never is. */
  credential: 'none' | 'lent' | 'withheld' | 'barred';
}

export function offerOf(
  upstream: URL,
  { wire, path, headers, model }: { wire: Wire; path: string; headers: IncomingHttpHeaders; model: string },
  mayBorrow: boolean,
): Offer {
  const [pathname = '', query = ''] = pathUpstream(upstream, path).split('?');
  const endpoint: Endpoint = {
    name: `${model} at ${upstream.host}`,
    protocol: wire.name === 'messages' ? 'anthropic' : 'openai',
    baseUrl: upstream.origin + pathname.replace(wire.path, ''),
    model,
  };
  if (credentialsOf(headers).length === 0 && !/key=/i.test(query)) return { endpoint, credential: 'none' };
  const keys = [headerOf(headers, 'x-api-key'), /^Bearer (.+)/i.exec(headers.authorization ?? '')?.[1]];
  const key = keys.find((one) => one !== undefined);
  const subscribed =
    keys.some((one) => SUBSCRIPTION_TOKEN.test(one ?? '')) ||
    'chatgpt-account-id' in headers ||
    /oauth/i.test(headerOf(headers, 'anthropic-beta') ?? '');
  if (subscribed || key === undefined || !isUsableKey(key)) return { endpoint, credential: 'barred' };
  return mayBorrow ? { endpoint: { ...endpoint, key }, credential: 'lent' } : { endpoint, credential: 'withheld' };
}
