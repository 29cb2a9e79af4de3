import type { IncomingMessage } from 'node:http';
import { missOf, outlineOf, type Sent } from '../../gateway/evidence/misses';
import type { Entry, RequestLog } from '../../gateway/evidence/request-log';
import { forward, type Passage, type Tap } from '../../gateway/http/forward';
import { offerOf } from '../../gateway/lending';
import { Recent } from '../../gateway/recent';
import { Answers, recordingTap, reuseKey } from '../../gateway/reuse';
import { rewrite } from '../../gateway/rewriting/rewrite';
import { digestOfReply, latestWords } from '../../gateway/turns/prompts';
import type { TurnLogs } from '../../gateway/turns/turn-logs';
import { turnsMemoryOff } from '../../gateway/wire/headers';
import { ReplyReader } from '../../gateway/wire/reply';
import { readRequest, wireOf } from '../../gateway/wire/request';
import type { Reply, Wire } from '../../gateway/wire/wire';
import { OWN_CALL_HEADER } from '../../models/calls/transport';
import { failureOf, type Failure } from '../../protocol/errors';
import type { Miss } from '../../protocol/gateway';
import { scrub } from '../../text/scrub';
import { stringOf } from '../../transcripts/json';
import type { Core } from '../core';
import { Capture } from './capture';
import { Injecting, type Placing } from './injecting';
import { Loans } from './loans';
import { policies, type Policy, type Route } from './route';

const THREADS_KEPT = 500;

/** One request for a model's reply, on its way. */
interface Flight {
  route: Route;
  policy: Policy;
  wire: Wire;
  /** With the body that goes upstream. */
  passage: Passage;
  at: number;
  model?: string;
  placing?: Placing;
  /** Set when the client's own bytes go upstream, whatever that does to the prefix. */
  override?: Miss;
  reuseKey?: string;
}

/** Takes each request through memory and on to the upstream. Whatever memory does, the request goes on. */
export class Relay {
  readonly capture: Capture;
  readonly loans: Loans;
  /** The latest failure in each project, until a request there has gone well. */
  readonly failures = new Map<string, Failure>();
  private readonly injecting: Injecting;
  private readonly policyOf: (route: Route) => Policy;
  private readonly answers = new Answers();
  private readonly latest = new Recent<Sent>(THREADS_KEPT);

  constructor(
    private readonly core: Core,
    private readonly logs: TurnLogs,
    private readonly requests: RequestLog,
  ) {
    this.capture = new Capture(core, (project, error) => this.failed(project, error));
    this.loans = new Loans(core);
    this.injecting = new Injecting(core, logs);
    this.policyOf = policies(core);
    core.memories.recalls.onPurge(() => this.answers.clear());
  }

  /** Opens what the first request would otherwise wait for. A fault is left for that request to record. */
  async warm({ target, place }: Route): Promise<void> {
    await this.core.targets.shelves(target, () => this.logs.of(place.project)).catch(() => undefined);
  }

  async serve(route: Route, passage: Passage): Promise<void> {
    const { request, response, path } = passage;
    const wire = request.method === 'POST' && !(OWN_CALL_HEADER in request.headers) ? wireOf(path) : undefined;
    const policy = this.policyOf(route);
    if (!wire || !policy.on) {
      forward(route.upstream, passage);
      return;
    }
    const flight: Flight = { route, policy, wire, passage, at: Date.now() };
    if (turnsMemoryOff(request.headers)) flight.override = { cause: 'memory-off' };
    try {
      await this.prepare(flight);
    } catch (error) {
      if (response.destroyed) return;
      flight.passage = passage;
      flight.override ??= { cause: 'fallback', code: this.failed(policy.project, error).code };
    }
    const reused = flight.reuseKey && this.answers.replay(flight.reuseKey, policy.reuseSeconds ?? 0, response);
    if (reused) this.guarded(flight, () => this.replayed(flight, reused));
    else forward(route.upstream, flight.passage, (answer) => this.tap(flight, answer));
  }

  private async prepare(flight: Flight): Promise<void> {
    const { route, policy, wire, passage } = flight;
    const { headers } = passage.request;
    const request = readRequest(wire, headers, passage.body);
    flight.model = stringOf(request.fields.model);
    const placing = (flight.placing = this.injecting.place(policy, headers, request));
    if (flight.override) return;

    const gone = new AbortController();
    const leave = () => gone.abort();
    passage.response.once('close', leave);
    const insertions = await this.injecting.insertions(route, policy, placing, gone.signal);
    passage.response.off('close', leave);
    const text = rewrite(request, insertions, policy.steadying);
    if (text !== undefined) flight.passage = { ...passage, body: Buffer.from(text) };
    // A request that the provider stores has an effect besides its answer.
    if (policy.reuseSeconds && !placing.stored) flight.reuseKey = await this.keyOf(flight);
    if (this.failures.delete(policy.project)) this.core.publish('status/changed', {});
  }

  private keyOf({ route, passage }: Flight): Promise<string | undefined> {
    return reuseKey(route.upstream, passage, route.root);
  }

  private tap(flight: Flight, answer?: IncomingMessage): Tap | undefined {
    const land = (reply?: Reply) => this.guarded(flight, () => this.landed(flight, reply));
    if (answer?.statusCode !== 200) {
      land();
      return undefined;
    }
    const { reuseKey: key, wire } = flight;
    const reader = new ReplyReader(wire, answer.headers, land);
    if (key === undefined) return reader;
    return recordingTap(reader, wire, answer.headers, (recorded) => {
      // A file that changed while the model was answering may have been read either way.
      void this.keyOf(flight).then((now) => now === key && this.answers.set(key, recorded));
    });
  }

  private replayed(flight: Flight, reply: Reply): void {
    this.answered(flight, reply);
    this.record(flight, { reused: true });
  }

  private landed(flight: Flight, reply?: Reply): void {
    const { route, policy, wire, passage, placing, override, model } = flight;
    const { project } = policy;
    this.record(flight, { tokens: reply?.tokens, miss: override ?? (reply && this.missOf(flight, reply)) });
    const turn = reply?.state === 'done' && this.answered(flight, reply);
    if (!turn || !placing) return;

    const { conversation, prompts, sender } = placing;
    const { steps } = placing.request;
    const asked = { wire, path: passage.path, headers: passage.request.headers };
    if (model)
      this.loans.offer(
        route,
        project,
        conversation,
        offerOf(route.upstream, { ...asked, model }, this.policyOf(route).borrowKey),
      );
    const exchange = {
      conversation,
      turn,
      words: latestWords(steps, prompts),
      steps: steps.slice((prompts.at(-1)?.at ?? -1) + 1),
      reply,
    };
    this.capture.take({ ...exchange, project, cwd: route.root, agent: sender.agent });
  }

  /** Notes what will let the next request be recognised, and gives the turn if the exchange is one to keep. */
  private answered({ placing, override }: Flight, { id, text, calls }: Reply) {
    if (!placing?.current || override || placing.sender.aside !== undefined) return undefined;
    const { current, log, prompts } = placing;
    const isFirst = prompts.length > 0 && prompts.at(-1)?.reply === undefined;
    log.answered(current, isFirst ? digestOfReply(text, calls) : undefined, id);
    return current;
  }

  private missOf({ policy, wire, passage, placing, at }: Flight, { tokens }: Reply): Miss | undefined {
    if (!placing || placing.sender.aside === 'chore') return undefined;
    const { context, conversation, sender, stored, log } = placing;
    const turns = context.map(({ turn }) => turn);
    const earlier = turns.findLast((turn) => Date.parse(turn.at) < at);
    const thread = (id: string) => [policy.project, id, sender.aside].join(' ');
    const before =
      this.latest.get(thread(conversation)) ??
      (earlier && (this.latest.get(thread(earlier.conversation)) ?? { at: Date.parse(earlier.at) }));
    const sent = { at, tokens, outline: stored ? undefined : outlineOf(wire, passage.body.toString()) };
    this.latest.set(thread(conversation), sent);

    const altered = turns.filter((turn) => turn.altered);
    for (const turn of altered) log.change(turn, { altered: false });
    return altered.length > 0 && !stored ? { cause: 'forgotten' } : before && missOf(before, sent);
  }

  private record({ policy, placing, model = '', at }: Flight, entry: Partial<Entry>): void {
    const { project } = policy;
    const { conversation } = placing ?? {};
    this.requests.append({
      at: new Date(at).toISOString(),
      project,
      model: scrub(model.slice(0, 200)),
      conversation,
      ...entry,
    });
  }

  private guarded({ policy }: Flight, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.failed(policy.project, error);
    }
  }

  private failed(project: string, error: unknown): Failure {
    const failure = failureOf(error);
    this.failures.set(project, failure);
    this.core.log('gateway without memory', { project, code: failure.code });
    this.core.publish('status/changed', {});
    return failure;
  }
}
