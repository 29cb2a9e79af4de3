import type { IncomingMessage } from 'node:http';
import { Chores } from './deferred-tasks';
import type { RequestLog } from './evidence/request-log';
import { forward, type Passage, type Tap } from './http/forward';
import { offerOf } from './borrowed-credentials';
import { Answers, recordingTap, reuseKey } from './reuse';
import { rewrite } from './rewriting/rewrite';
import { digestOfReply, latestWords } from './turns/prompts';
import type { TurnLogs } from './turns/turn-logs';
import { turnsMemoryOff } from './wire/headers';
import { messages } from './wire/messages';
import { ReplyReader } from './wire/reply';
import { countsTokens, readRequest, wireOf } from './wire/request';
import type { Reply } from './wire/wire';
import { OWN_CALL_HEADER } from '../models/calls/transport';
import { failureOf, type Failure } from '../protocol/errors';
import { stringOf } from '../transcripts/json';
import type { RecallServices } from '../recall';
import { Capture } from './capture';
import { Evidence } from './evidence/request-logger';
import type { Flight } from './request-state';
import { Injecting, type Placing } from './injecting';
import { amendOf, noteLapse } from './prefix-breaks';
import { Loans } from './borrowed-models';
import { policies, type Policy, type Route } from './route';

/** Takes each request through memory and on to the upstream. Whatever memory does, the request goes on. */
export class Relay {
  readonly capture: Capture;
  readonly chores = new Chores();
  readonly loans: Loans;
  /** The latest failure in each project, until a request there has gone well. */
  readonly failures = new Map<string, Failure>();
  private readonly injecting: Injecting;
  private readonly policyOf: (route: Route) => Policy;
  private readonly answers = new Answers();
  private readonly evidence: Evidence;

  constructor(
    private readonly core: RecallServices,
    private readonly logs: TurnLogs,
    requests: RequestLog,
  ) {
    this.evidence = new Evidence(requests);
    this.capture = new Capture(core, (project, error) => this.failed(project, error));
    this.loans = new Loans(core);
    this.injecting = new Injecting(core, logs);
    this.policyOf = policies(core);
    core.memories.onErasure({ noteForgotten: () => this.answers.clear() });
  }

  /** Opens what the first request would otherwise wait for. A fault is left for that request to record. */
  async warm(route: Route): Promise<void> {
    const { target, project } = this.policyOf(route);
    await this.core.targets
      .shelves(target, (shelves) => {
        this.logs.of(project);
        return Promise.all(shelves.map(({ index }) => index.ready()));
      })
      .catch(() => undefined);
  }

  async serve(route: Route, passage: Passage): Promise<void> {
    const { request, response, path } = passage;
    const counting = countsTokens(path);
    const asked = counting ? messages : wireOf(path);
    const wire = request.method === 'POST' && !(OWN_CALL_HEADER in request.headers) ? asked : undefined;
    const policy = this.policyOf(route);
    if (!wire || (!policy.on && wire !== messages)) {
      forward(route.upstream, passage);
      return;
    }
    const flight: Flight = { route, policy, wire, passage, at: Date.now() };
    if (!policy.on || turnsMemoryOff(request.headers)) flight.override = { cause: 'memory-off' };
    try {
      await (counting ? this.rewritten(flight, 'earlier') : this.prepare(flight));
    } catch (error) {
      if (response.destroyed) return;
      flight.passage = passage;
      flight.override ??= { cause: 'fallback', code: this.failed(policy.project, error).code };
    }
    if (!counting) noteLapse(flight);
    const tapOf = policy.on && !counting ? (answer?: IncomingMessage) => this.tap(flight, answer) : undefined;
    const reused = flight.reuseKey && this.answers.replay(flight.reuseKey, policy.reuseSeconds ?? 0, response);
    if (reused) this.replayed(flight, reused);
    else forward(route.upstream, flight.passage, tapOf, amendOf(flight));
  }

  /** Gives the request its place, and unless it is to go as it came, its blocks and its steady form. */
  private async rewritten(flight: Flight, blocks: 'insertions' | 'earlier'): Promise<Placing | undefined> {
    const { policy, wire, passage } = flight;
    const { headers } = passage.request;
    const request = readRequest(wire, headers, passage.body);
    flight.model = stringOf(request.fields.model);
    const placing = (flight.placing = this.injecting.place(policy, headers, request));
    if (flight.override) return undefined;

    const gone = new AbortController();
    const leave = () => gone.abort();
    passage.response.once('close', leave);
    const insertions = await this.injecting[blocks](policy, placing, gone.signal);
    passage.response.off('close', leave);
    const text = rewrite(request, insertions, policy.steadying);
    if (text !== undefined) flight.passage = { ...passage, body: Buffer.from(text) };
    return placing;
  }

  private async prepare(flight: Flight): Promise<void> {
    const { policy } = flight;
    const placing = await this.rewritten(flight, 'insertions');
    if (!placing) return;
    for (const { turn } of placing.stored ? [] : placing.context.filter((placed) => placed.turn.altered)) {
      flight.altered = true;
      placing.log.change(turn, { altered: false });
    }
    // A request that the provider stores has an effect besides its answer.
    if (policy.reuseSeconds && !placing.stored) flight.reuseKey = await this.keyOf(flight);
    if (this.failures.delete(policy.project)) this.core.publish('status/changed', {});
  }

  private keyOf({ route, passage }: Flight): Promise<string | undefined> {
    return reuseKey(route.upstream, passage, route.root);
  }

  private tap(flight: Flight, answer?: IncomingMessage): Tap | undefined {
    const land = (reply?: Reply) => this.landed(flight, reply);
    if (answer?.statusCode !== 200) {
      land();
      return undefined;
    }
    const { reuseKey: key, wire } = flight;
    const reader = new ReplyReader(wire, answer.headers, land);
    if (key === undefined) return reader;
    return recordingTap(reader, wire, answer.headers, (recorded) => {
      this.answers.set(key, recorded);
      // A file that changed while the model was answering may have been read either way.
      void this.keyOf(flight).then((now) => now === key || this.answers.delete(key));
    });
  }

  private replayed(flight: Flight, reply: Reply): void {
    this.guarded(flight, () => this.answered(flight, reply));
    this.later(flight, () => this.evidence.reused(flight));
  }

  private landed(flight: Flight, reply?: Reply): void {
    this.later(flight, () => this.evidence.sent(flight, reply));
    if (reply?.state === 'done') this.guarded(flight, () => this.keep(flight, reply));
  }

  private keep(flight: Flight, reply: Reply): void {
    const { route, policy, wire, passage, placing, model } = flight;
    const turn = this.answered(flight, reply);
    if (!turn || !placing) return;
    const { project } = policy;
    const { conversation, prompts, sender, request } = placing;
    const asked = model && { wire, model, path: passage.path, headers: passage.request.headers };
    if (asked)
      this.loans.offer(route, project, conversation, offerOf(route.upstream, asked, this.policyOf(route).borrowKey));
    const words = latestWords(request.steps, prompts);
    const steps = request.steps.slice((prompts.at(-1)?.at ?? -1) + 1);
    this.later(flight, () =>
      this.capture.take({ conversation, turn, words, steps, reply, project, cwd: route.root, agent: sender.agent }),
    );
  }

  /** Notes what will let the next request be recognised, and gives the turn if the exchange is one to keep. */
  private answered({ placing, override }: Flight, { id, text, calls }: Reply) {
    if (!placing?.current || override || placing.sender.aside !== undefined) return undefined;
    const { current, log, prompts } = placing;
    const isFirst = prompts.length > 0 && prompts.at(-1)?.reply === undefined;
    log.answered(current, isFirst ? digestOfReply(text, calls) : undefined, id);
    return current;
  }

  private later(flight: Flight, work: () => void): void {
    this.chores.add(() => this.guarded(flight, work));
  }

  private guarded({ policy }: Flight, work: () => unknown): void {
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
