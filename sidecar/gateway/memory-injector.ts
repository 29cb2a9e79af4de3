import type { IncomingHttpHeaders } from 'node:http';
import { containsInstructions } from '../instructions/render';
import { noteById } from '../notes/note-storage';
import type { RecallServices } from '../recall';
import { containsBlock } from '../recall/block';
import { Deadline } from '../recall/deadline';
import { recallForPrompt } from '../recall/prompt-recall';
import { withRecallContext } from '../recall/recall-context';
import { newId } from '../system/ids';
import { textsOf } from '../transcripts/json';
import type { Insertion } from './rewriting/rewrite';
import type { RoutePolicy } from './route';
import { deliveredIn, deliveryFields } from './turns/deliveries';
import { matchConversation, type ConversationMatch } from './turns/match-conversation';
import type { LoggedTurn, TurnLog, TurnLogs } from './turns/turn-log';
import { latestUserText, promptsOf, type UserPrompt } from './turns/user-prompts';
import type { ModelRequest } from './wire/model-request';
import { senderOf, type Sender } from './wire/sender';

/** Matches the time that a hook adds even when it recalls no note. */
const HOOK_TIME = /<session_context>It is \w+ \d{4}-\d\d-\d\d/;

/** A request together with the conversation and earlier turns that it was matched to. */
export interface MatchedRequest extends ConversationMatch {
  request: ModelRequest;
  sender: Sender;
  prompts: UserPrompt[];
  log: TurnLog;
}

/** Decides what to insert into a request: everything inserted for earlier prompts, plus a recall for a new prompt. */
export class MemoryInjector {
  /** The ids of notes known to be neither forgotten nor rejected. It is reset whenever any note changes. */
  private liveNotes = new Set<string>();

  constructor(
    private readonly core: RecallServices,
    private readonly logs: TurnLogs,
  ) {
    core.memories.onChange((_, changes) => {
      if (changes.some(({ table }) => table === 'notes')) this.liveNotes = new Set();
    });
  }

  match({ project }: RoutePolicy, headers: IncomingHttpHeaders, request: ModelRequest): MatchedRequest {
    const log = this.logs.of(project);
    const sender = senderOf(headers, request);
    const prompts = promptsOf(request);
    return { ...matchConversation(log, request, prompts, sender.conversation), request, sender, prompts, log };
  }

  /** For a new prompt, this also recalls, logs a turn and adds that turn to `matched`. */
  async insertions(policy: RoutePolicy, matched: MatchedRequest, signal: AbortSignal): Promise<Insertion[]> {
    const { request, sender, prompts, context, log } = matched;
    const hookTexts = findHookTexts(request);
    const prompt = prompts.at(-1);
    await this.purgeRemovedNotes(policy, matched, signal);

    if (prompt && !matched.current && sender.backgroundTask === undefined) {
      // A prompt that was answered without memory is cached that way at the provider, so leave it unchanged.
      const shouldRecall = hookTexts.length === 0 && prompt.reply === undefined;
      const added = shouldRecall ? await this.recall(policy, matched, signal) : {};
      const turn: LoggedTurn = {
        id: newId(),
        conversation: matched.conversation,
        named: sender.conversation !== undefined || undefined,
        parent: context.at(-1)?.turn.id,
        at: new Date().toISOString(),
        prompt: prompt.digest,
        prefix: prompt.prefix,
        replies: [],
        compacted: matched.compacted || undefined,
        ...added,
      };
      log.add(turn);
      matched.current = turn;
      context.push({ turn, at: prompt.at });
    }
    return insertionsOf(matched, hookTexts);
  }

  /** Only the insertions of earlier prompts. It recalls nothing and logs no turn. */
  async earlierInsertions(policy: RoutePolicy, matched: MatchedRequest, signal: AbortSignal): Promise<Insertion[]> {
    await this.purgeRemovedNotes(policy, matched, signal);
    return insertionsOf(matched, findHookTexts(matched.request));
  }

  /** Removes forgotten and rejected notes from earlier blocks before they are sent again. */
  private async purgeRemovedNotes(policy: RoutePolicy, matched: MatchedRequest, signal: AbortSignal): Promise<void> {
    if (this.uncheckedNotes(matched).length === 0) return;
    await new Deadline(policy.deadlineMs, signal, performance.now()).race(this.checkNotes(policy, matched));
  }

  private async recall(
    policy: RoutePolicy,
    matched: MatchedRequest,
    signal: AbortSignal,
  ): Promise<Partial<LoggedTurn>> {
    const { request, prompts, context, compacted } = matched;
    const before = deliveredIn(
      context.map(({ turn }) => turn),
      compacted,
    );
    const { liveNotes } = this;
    const accounts = { ...before };
    const earlier = request.steps.slice(0, prompts.at(-1)?.at);
    const recalled = await recallForPrompt(
      this.core,
      {
        target: policy.target,
        conversation: { source: await this.sourceOf(policy, matched), id: matched.conversation },
        event: 'prompt',
        prompt: latestUserText(request.steps, prompts),
        lastReply: earlier.findLast(({ role, texts }) => role === 'assistant' && texts.length > 0)?.texts.join('\n'),
      },
      signal,
      accounts,
    );
    for (const { id } of liveNotes === this.liveNotes ? recalled.notes : []) liveNotes.add(id);
    const time = policy.time && recalled.time ? `<session_context>${recalled.time}</session_context>` : undefined;
    return { ...deliveryFields(recalled, before, accounts), time };
  }

  /** An agent's conversation has the agent as its source, unless the gateway stored it for lack of a transcript. */
  private async sourceOf({ target }: RoutePolicy, { sender: { agent }, conversation }: MatchedRequest) {
    const storedByGateway =
      agent && (await this.core.targets.read(target, (memory) => memory?.catalogue.get(`gateway:${conversation}`)));
    return agent && !storedByGateway ? agent : 'gateway';
  }

  private uncheckedNotes({ context }: MatchedRequest): string[] {
    return context.flatMap(({ turn: { notes = [] } }) => notes.flatMap(({ id }) => (this.liveNotes.has(id) ? [] : id)));
  }

  private checkNotes({ target }: RoutePolicy, matched: MatchedRequest): Promise<void> {
    return withRecallContext(this.core, { target }, ({ stores: shelves }) => {
      const isLive = (id: string) =>
        shelves.some(
          ({ store }) =>
            store.count('SELECT 1 FROM notes WHERE id = ?', [id]) > 0 && noteById(store, id)?.state !== 'rejected',
        );
      const removed = new Set<string>();
      for (const id of this.uncheckedNotes(matched)) (isLive(id) ? this.liveNotes : removed).add(id);
      if (removed.size > 0) matched.log.purge(removed);
      return Promise.resolve();
    });
  }
}

export function insertionsOf({ context }: MatchedRequest, hookTexts: readonly string[] = []): Insertion[] {
  return context.flatMap(({ at, turn: { instructions = '', block, time } }) => {
    const repeated = hookTexts.some((text) => text.includes(instructions));
    const text = [!repeated && instructions, block, time].filter(Boolean).join('\n');
    return at === undefined || text === '' ? [] : { at, text };
  });
}

/** The texts in which a hook, or a harness that calls `inject`, has already added memory. Tool output is ignored. */
function findHookTexts({ fields, steps }: ModelRequest): string[] {
  const inputTexts = steps.flatMap(({ role, texts }) => (role === 'assistant' ? [] : texts));
  return [...textsOf(fields.system ?? fields.instructions), ...inputTexts].filter(
    (text) => containsBlock(text) || containsInstructions(text) || HOOK_TIME.test(text),
  );
}
