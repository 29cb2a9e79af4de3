import type { CacheMiss } from '../../protocol/gateway';
import { BoundedMap } from '../../system/bounded-map';
import { scrub } from '../../text/scrub';
import type { RequestState } from '../request-state';
import type { Reply } from '../wire/wire-format';
import { findCacheMiss, prefixDigestsOf, type SentRequest } from './cache-misses';
import type { RequestRecord, RequestLog } from './request-log';

const THREADS_KEPT = 500;

/** Logs each request with its cached token counts, and works out the cause of any cache miss. */
export class CacheMonitor {
  /** The last request of each conversation, and of each of its subagents. */
  private readonly latest = new BoundedMap<SentRequest>(THREADS_KEPT);

  constructor(private readonly requests: RequestLog) {}

  recordReplay(state: RequestState): void {
    this.record(state, { reused: true });
  }

  /** There is no reply when the upstream refused the request or could not be reached. */
  recordSent(state: RequestState, reply?: Reply): void {
    const { bypass, altered } = state;
    const found = reply && !bypass ? this.findMiss(state, reply) : undefined;
    this.record(state, { tokens: reply?.tokens, miss: bypass ?? (altered ? { cause: 'forgotten' } : found) });
  }

  private findMiss({ policy, wire, proxied, matched, at }: RequestState, { tokens }: Reply): CacheMiss | undefined {
    if (!matched || matched.sender.backgroundTask === 'utility') return undefined;
    const { context, conversation, sender, stored } = matched;
    const earlier = context.findLast(({ turn }) => Date.parse(turn.at) < at)?.turn;
    const thread = (id: string) => [policy.project, id, sender.backgroundTask].join(' ');
    // A fork is compared with the conversation it came from. After a restart, only the earlier time is known.
    const before =
      this.latest.get(thread(conversation)) ??
      (earlier && (this.latest.get(thread(earlier.conversation)) ?? { at: Date.parse(earlier.at) }));
    const sent = { at, tokens, digests: stored ? undefined : prefixDigestsOf(wire, proxied.body.toString()) };
    this.latest.set(thread(conversation), sent);
    return before && findCacheMiss(before, sent);
  }

  private record({ policy: { project }, matched, model = '', at }: RequestState, entry: Partial<RequestRecord>): void {
    // A request that started no conversation has only a provisional id, which is not logged.
    const conversation = matched?.context.length ? matched.conversation : matched?.sender.conversation;
    this.requests.append({
      at: new Date(at).toISOString(),
      project,
      model: scrub(model.slice(0, 200)),
      conversation,
      ...entry,
    });
  }
}
