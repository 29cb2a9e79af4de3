import * as z from 'zod';
import type { OffReason } from './projects';
import { setting, whole } from './setting';
import { method, Target } from './method-schema';

export interface GatewayInfo {
  /** The base URL to give a client, token included. */
  url: string;
  port: number;
  upstream: string;
  project: { id: string; name: string };
  /** Why requests go through without memory, if they do. */
  off?: OffReason;
  /** The previous port, if another program has taken it. */
  movedFrom?: number;
}

/** Why a request missed the provider's prompt cache. */
export type CacheMiss =
  | { cause: 'memory-off' | 'forgotten' }
  | { cause: 'fallback'; code: string }
  /** `where` is `model`, `tools`, `system`, or a message by its position as sent, such as `messages[4]`. */
  | { cause: 'prefix'; where: string }
  /** The prefix was unchanged, so the cache entry probably expired during the gap between requests. */
  | { cause: 'gap'; seconds: number };

/** Input tokens as the provider reported them. `cached` and `written` are parts of `input`. */
export interface PromptTokens {
  input: number;
  cached: number;
  written: number;
}

export interface GatewayTotals extends PromptTokens {
  requests: number;
  /** Answers replayed from the gateway's cache, with no upstream call. */
  reused: number;
  fallbacks: number;
  misses: number;
  /** The share of input tokens that were cached. Null when the provider reported none at all. */
  hitRate: number | null;
}

export interface GatewayUsage {
  total: GatewayTotals;
  models: (GatewayTotals & { project: string; model: string })[];
  /** The latest misses, newest first. */
  misses: (CacheMiss & { at: string; project: string; model: string; conversation?: string })[];
}

export const gatewayMethods = {
  /** Serves the project until this client disconnects. The same project and upstream get the same URL each time. */
  'gateway/start': method(
    z.object({
      target: Target,
      upstream: z.string(),
      port: whole(0, 65_535).optional(),
      newToken: z.boolean().optional(),
    }),
  ).returns<GatewayInfo>(),
  /** Stops all of the project's gateways, whoever started them. */
  'gateway/stop': method(z.object({ target: Target })).returns<{ stopped: number }>(),
  'gateway/usage': method(z.object({ days: whole(1).optional() })).returns<GatewayUsage>(),
};

export const gatewaySettings = {
  'gateway.attribution': setting(
    z.enum(['auto', 'strip', 'keep']),
    'auto',
    'Per-request attribution lines: "strip", "keep", or "auto" to keep them only for Anthropic\'s own API',
    true,
  ),
  'gateway.tools': setting(z.boolean(), true, 'Put tools in a canonical order and form: true or false', true),
  'gateway.breakpoints': setting(
    z.boolean(),
    true,
    "Keep cache breakpoints meaningful and within the provider's limit: true or false",
    true,
  ),
  'gateway.time': setting(z.boolean(), false, 'Apply recall.time to prompts through the gateway: true or false', true),
  'gateway.borrowKey': setting(
    z.boolean(),
    false,
    "With no seat set, let the walker use a gateway client's API key: true or false",
    true,
  ),
  'gateway.reuse': setting(z.boolean(), false, 'Replay an answer whose files have not changed: true or false', true),
  'gateway.reuseSeconds': setting(whole(1, 604_800), 3600, 'Oldest answer to replay, in seconds, 1 to 604800', true),
};

export interface GatewayEvents {
  /** Sent to the clients that started the gateway. After `exiting`, a client may start it again on a new sidecar. */
  'gateway/stopped': { url: string; because: 'asked' | 'exiting' };
}
