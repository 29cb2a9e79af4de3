import type { IncomingMessage } from 'node:http';
import { isMarkedOff } from '../connect/off-switch';
import { OWN_CALL_HEADER } from '../models/calls/transport';
import { failureOf, type Failure } from '../protocol/errors';
import type { RecallServices } from '../recall';
import { hasPrivate } from '../text/private-text';
import { nonEmptyString } from '../transcripts/json';
import { AnswerCache, recordingTap, reuseKey } from './answer-cache';
import { borrowableModelOf, BorrowedModels } from './borrowed-models';
import { boundThinkingRetry, recordPrefixBreak } from './bound-thinking-retry';
import { Capture } from './capture';
import { DeferredTasks } from './deferred-tasks';
import { forward, type ProxyRequest, type Tap } from './http/forward';
import { turnsMemoryOff } from './http/headers';
import { MemoryInjector, type MatchedRequest } from './memory-injector';
import type { RequestState } from './request-state';
import { rewrite } from './rewriting/rewrite';
import { createPolicyReader, type RoutePolicy, type Route } from './route';
import type { TurnLogs } from './turns/turn-log';
import { digestOfReply, latestUserText } from './turns/user-prompts';
import { CacheMonitor } from './usage/cache-monitor';
import type { RequestLog } from './usage/request-log';
import { messages } from './wire/anthropic-messages';
import { isTokenCount, readRequest, wireOf } from './wire/model-request';
import { ReplyReader } from './wire/reply-reader';
import type { Reply } from './wire/wire-format';

/** Adds memory to each request, forwards it and captures the reply. If memory fails, the original is forwarded. */
export class Relay {
  readonly capture: Capture;
  readonly deferred = new DeferredTasks();
  readonly borrowedModels: BorrowedModels;
  /** The latest failure in each project, until a request there succeeds. */
  readonly failures = new Map<string, Failure>();
  private readonly injector: MemoryInjector;
  private readonly policyOf: (route: Route) => RoutePolicy;
  private readonly answers = new AnswerCache();
  private readonly cacheMonitor: CacheMonitor;

  constructor(
    private readonly core: RecallServices,
    private readonly logs: TurnLogs,
    requests: RequestLog,
  ) {
    this.cacheMonitor = new CacheMonitor(requests);
    this.capture = new Capture(core, (project, error) => this.recordFailure(project, error));
    this.borrowedModels = new BorrowedModels(core);
    this.injector = new MemoryInjector(core, logs);
    this.policyOf = createPolicyReader(core);
    core.memories.onErasure({ noteForgotten: () => this.answers.clear() });
  }

  /** Preloads the stores, indexes and turn log. Errors are ignored here, since the first request will report them. */
  async warm(route: Route): Promise<void> {
    const { target, project } = this.policyOf(route);
    await this.core.targets
      .readAllScopes(target, (shelves) => {
        this.logs.of(project);
        return Promise.all(shelves.map(({ index }) => index.ready()));
      })
      .catch(() => undefined);
  }

  async serve(route: Route, proxied: ProxyRequest): Promise<void> {
    const { request, response, path } = proxied;
    const counting = isTokenCount(path);
    const format = counting ? messages : wireOf(path);
    const wire = request.method === 'POST' && !(OWN_CALL_HEADER in request.headers) ? format : undefined;
    const policy = this.policyOf(route);
    if (!wire || (!policy.on && wire !== messages)) {
      forward(route.upstream, proxied);
      return;
    }
    const state: RequestState = { route, policy, wire, proxied, at: Date.now() };
    if (!policy.on || turnsMemoryOff(request.headers)) state.bypass = { cause: 'memory-off' };
    try {
      await (counting ? this.rewriteRequest(state, 'earlierInsertions') : this.prepare(state));
    } catch (error) {
      if (response.destroyed) return;
      state.proxied = proxied;
      state.bypass ??= { cause: 'fallback', code: this.recordFailure(policy.project, error).code };
    }
    if (!counting) recordPrefixBreak(state);
    const tapOf = policy.on && !counting ? (answer?: IncomingMessage) => this.tap(state, answer) : undefined;
    const reused = state.reuseKey && this.answers.replay(state.reuseKey, policy.reuseSeconds ?? 0, response);
    if (reused) this.onReplay(state, reused);
    else forward(route.upstream, state.proxied, tapOf, boundThinkingRetry(state));
  }

  /** Matches the request to its conversation and rewrites its body. Returns undefined if it is to go unchanged. */
  private async rewriteRequest(
    state: RequestState,
    method: 'insertions' | 'earlierInsertions',
  ): Promise<MatchedRequest | undefined> {
    const { policy, wire, proxied } = state;
    const { headers } = proxied.request;
    const request = readRequest(wire, headers, proxied.body);
    state.model = nonEmptyString(request.fields.model);
    const matched = (state.matched = this.injector.match(policy, headers, request));
    const { conversation } = matched.sender;
    if (conversation && isMarkedOff(this.core.home, conversation)) state.bypass = { cause: 'memory-off' };
    if (state.bypass) return undefined;

    const disconnected = new AbortController();
    const abort = () => disconnected.abort();
    proxied.response.once('close', abort);
    const insertions = await this.injector[method](policy, matched, disconnected.signal);
    proxied.response.off('close', abort);
    const text = rewrite(request, insertions, policy.rewriteOptions);
    if (text !== undefined) state.proxied = { ...proxied, body: Buffer.from(text) };
    return matched;
  }

  private async prepare(state: RequestState): Promise<void> {
    const { policy } = state;
    const matched = await this.rewriteRequest(state, 'insertions');
    if (!matched) return;
    for (const { turn } of matched.stored ? [] : matched.context.filter((placed) => placed.turn.altered)) {
      state.altered = true;
      matched.log.change(turn, { altered: false });
    }
    // A replay would skip the side effect of a request that the provider stores.
    if (policy.reuseSeconds && !matched.stored) state.reuseKey = await this.reuseKeyOf(state);
    if (this.failures.delete(policy.project)) this.core.publish('status/changed', {});
  }

  private reuseKeyOf({ route, proxied }: RequestState): Promise<string | undefined> {
    return reuseKey(route.upstream, proxied, route.root);
  }

  private tap(state: RequestState, answer?: IncomingMessage): Tap | undefined {
    const onReply = (reply?: Reply) => this.onUpstreamReply(state, reply);
    if (answer?.statusCode !== 200) {
      onReply();
      return undefined;
    }
    const { reuseKey: key, wire } = state;
    const reader = new ReplyReader(wire, answer.headers, onReply);
    if (key === undefined) return reader;
    return recordingTap(reader, wire, answer.headers, (recorded) => {
      this.answers.set(key, recorded);
      // Discard the answer if a file that it depends on changed while the model was answering.
      void this.reuseKeyOf(state).then((now) => now === key || this.answers.delete(key));
    });
  }

  private onReplay(state: RequestState, reply: Reply): void {
    this.reportErrors(state, () => this.logReply(state, reply));
    this.defer(state, () => this.cacheMonitor.recordReplay(state));
  }

  private onUpstreamReply(state: RequestState, reply?: Reply): void {
    this.defer(state, () => this.cacheMonitor.recordSent(state, reply));
    if (reply?.state === 'done') this.reportErrors(state, () => this.captureExchange(state, reply));
  }

  private captureExchange(state: RequestState, reply: Reply): void {
    const { route, policy, wire, proxied, matched, model } = state;
    const turn = this.logReply(state, reply);
    if (!turn || !matched) return;
    const { project } = policy;
    const { conversation, prompts, sender, request } = matched;
    const call = model && { wire, model, path: proxied.path, headers: proxied.request.headers };
    if (call)
      this.borrowedModels.remember(
        route,
        project,
        conversation,
        borrowableModelOf(route.upstream, call, this.policyOf(route).borrowKey),
      );
    const words = latestUserText(request.steps, prompts);
    const steps = request.steps.slice((prompts.at(-1)?.at ?? -1) + 1);
    const privateTexts = prompts.map(({ at }) => request.steps[at]?.texts.join('\n') ?? '').filter(hasPrivate);
    const exchange = { conversation, turn, words, privateTexts, opening: prompts.length === 1, steps, reply };
    this.defer(state, () => this.capture.enqueue({ ...exchange, project, cwd: route.root, agent: sender.agent }));
  }

  /** Logs the reply, so that the next request can be matched. Returns the turn if the exchange should be captured. */
  private logReply({ matched, bypass }: RequestState, { id, text, calls }: Reply) {
    if (!matched?.current || bypass || matched.sender.backgroundTask !== undefined) return undefined;
    const { current, log, prompts } = matched;
    const isFirst = prompts.length > 0 && prompts.at(-1)?.reply === undefined;
    log.recordReply(current, isFirst ? digestOfReply(text, calls) : undefined, id);
    return current;
  }

  private defer(state: RequestState, work: () => void): void {
    this.deferred.add(() => this.reportErrors(state, work));
  }

  private reportErrors({ policy }: RequestState, work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.recordFailure(policy.project, error);
    }
  }

  private recordFailure(project: string, error: unknown): Failure {
    const failure = failureOf(error);
    this.failures.set(project, failure);
    this.core.log('gateway without memory', { project, code: failure.code });
    this.core.publish('status/changed', {});
    return failure;
  }
}
