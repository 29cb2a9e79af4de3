import { missOf, outlineOf, type Sent } from './misses';
import type { Entry, RequestLog } from './request-log';
import { Recent } from '../../system/recent';
import type { Reply } from '../wire/wire';
import type { Miss } from '../../protocol/gateway';
import { scrub } from '../../text/scrub';
import type { Flight } from '../request-state';

const THREADS_KEPT = 500;

/** Records what the provider's cache did with each request, and why it missed. */
export class Evidence {
  /** The last request of each conversation, and of each of its subagents. */
  private readonly latest = new Recent<Sent>(THREADS_KEPT);

  constructor(private readonly requests: RequestLog) {}

  reused(flight: Flight): void {
    this.record(flight, { reused: true });
  }

  /** There is no reply when the upstream refused the request or could not be reached. */
  sent(flight: Flight, reply?: Reply): void {
    const { override, altered } = flight;
    const found = reply && !override ? this.compare(flight, reply) : undefined;
    this.record(flight, { tokens: reply?.tokens, miss: override ?? (altered ? { cause: 'forgotten' } : found) });
  }

  private compare({ policy, wire, passage, placing, at }: Flight, { tokens }: Reply): Miss | undefined {
    if (!placing || placing.sender.aside === 'chore') return undefined;
    const { context, conversation, sender, stored } = placing;
    const earlier = context.findLast(({ turn }) => Date.parse(turn.at) < at)?.turn;
    const thread = (id: string) => [policy.project, id, sender.aside].join(' ');
    // A fork follows on from the conversation that it left. After a restart, only the time is known.
    const before =
      this.latest.get(thread(conversation)) ??
      (earlier && (this.latest.get(thread(earlier.conversation)) ?? { at: Date.parse(earlier.at) }));
    const sent = { at, tokens, outline: stored ? undefined : outlineOf(wire, passage.body.toString()) };
    this.latest.set(thread(conversation), sent);
    return before && missOf(before, sent);
  }

  private record({ policy: { project }, placing, model = '', at }: Flight, entry: Partial<Entry>): void {
    // A request that began no conversation has only a provisional id.
    const conversation = placing?.context.length ? placing.conversation : placing?.sender.conversation;
    this.requests.append({
      at: new Date(at).toISOString(),
      project,
      model: scrub(model.slice(0, 200)),
      conversation,
      ...entry,
    });
  }
}
