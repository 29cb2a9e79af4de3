import type { IncomingHttpHeaders } from 'node:http';
import type { Core } from '../core/core';
import type { Endpoint } from '../models/calls/call-types';
import { isUsableKey } from '../models/key-store';
import type { Fix } from '../protocol/fixes';
import { BoundedMap } from '../system/bounded-map';
import type { BorrowedModelResult } from '../walker/distiller-seats';
import { credentialsOf, headerOf } from './http/headers';
import { upstreamPath } from './http/upstream-url';
import type { Route } from './route';
import type { WireFormat } from './wire/wire-format';

const MAX_CONVERSATIONS = 1000;
const NEEDS_OPT_IN = {
  refused: "Waymark does not use a gateway client's key unless the setting gateway.borrowKey is true.",
  fix: { action: 'change-setting', setting: 'gateway.borrowKey', value: 'true' } satisfies Fix,
};
const NEVER_USED = {
  refused: "The gateway client's credential is a subscription's or is not an API key, so Waymark never uses it.",
};

/** Subscription logins: Claude's, Google's, any JSON Web Token such as ChatGPT's, and GitHub Copilot's. */
const SUBSCRIPTION_TOKEN = /^(?:sk-ant-(?:oat|ort|sid)|ya29\.|eyJ[\w-]*\.[\w-]*\.|tid=|gh[ou]_)/;

/** The endpoint that answered a conversation, with the client's key if the walker may use it. */
interface BorrowableModel {
  endpoint: Endpoint;
  /** `needs-opt-in` is a key dropped because `gateway.borrowKey` is off. `unusable` is one that is never borrowed. */
  credential: 'none' | 'borrowed' | 'needs-opt-in' | 'unusable';
}

export function borrowableModelOf(
  upstream: URL,
  { wire, path, headers, model }: { wire: WireFormat; path: string; headers: IncomingHttpHeaders; model: string },
  mayBorrow: boolean,
): BorrowableModel {
  const [pathname = '', query = ''] = upstreamPath(upstream, path).split('?');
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
  if (subscribed || key === undefined || !isUsableKey(key)) return { endpoint, credential: 'unusable' };
  return mayBorrow
    ? { endpoint: { ...endpoint, key }, credential: 'borrowed' }
    : { endpoint, credential: 'needs-opt-in' };
}

/** Remembers each conversation's model, so that the walker can use it when no seat is set. Keys stay in memory. */
export class BorrowedModels {
  private readonly models = new BoundedMap<BorrowableModel & { route: Route; project: string }>(MAX_CONVERSATIONS);

  constructor(private readonly core: Core) {
    core.seats.borrowFrom((project, conversation) => this.find(project, conversation));
    core.machine.onCommit((changes) => {
      if (!changes.some(({ table }) => table === 'settings')) return;
      for (const borrowable of this.models.values()) {
        if (borrowable.credential !== 'borrowed' || core.settings.get('gateway.borrowKey', borrowable.project))
          continue;
        borrowable.credential = 'needs-opt-in';
        delete borrowable.endpoint.key;
      }
    });
  }

  remember(route: Route, project: string, conversation: string, borrowable: BorrowableModel): void {
    this.models.set(`${project} ${conversation}`, { ...borrowable, route, project });
  }

  /** Drops the keys borrowed through a gateway that has stopped. */
  dropKeys(route: Route): void {
    for (const [key, borrowable] of this.models)
      if (borrowable.route === route && borrowable.credential === 'borrowed') this.models.delete(key);
  }

  private find(project: string, conversation: string): BorrowedModelResult | undefined {
    const borrowable = this.models.get(`${project} ${conversation}`);
    if (!borrowable) return undefined;
    const { endpoint, credential } = borrowable;
    const addedName = this.core.models.nameOf(endpoint);
    if (addedName !== undefined) return { name: addedName };
    if (credential === 'none' || credential === 'borrowed') return { endpoint };
    return credential === 'needs-opt-in' ? NEEDS_OPT_IN : NEVER_USED;
  }
}
