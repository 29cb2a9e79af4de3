import type { IncomingHttpHeaders } from 'node:http';
import type { Insertion } from './rewriting/rewrite';
import { accountsOf, addedBy } from './turns/accounts';
import { latestWords, promptsOf, type Prompt } from './turns/prompts';
import { recognise, type Recognised } from './turns/recognition';
import type { Turn, TurnLog } from './turns/turn-log';
import type { TurnLogs } from './turns/turn-logs';
import type { ModelRequest } from './wire/request';
import { senderOf, type Sender } from './wire/sender';
import { holdsInstructions } from '../instructions/render';
import { noteById } from '../notes/notes';
import { holdsBlock } from '../recall/block';
import { newId } from '../system/ids';
import { textsOf } from '../transcripts/json';
import type { RecallServices } from '../recall';
import { Deadline } from '../recall/deadline';
import { recallForPrompt } from '../recall/prompt-recall';
import { inScene } from '../recall/recall-context';
import type { Policy } from './route';

/** A hook that found no note still leaves the time. */
const HOOK_TIME = /<session_context>It is \w+ \d{4}-\d\d-\d\d/;

/** A request, placed in its conversation. */
export interface Placing extends Recognised {
  request: ModelRequest;
  sender: Sender;
  prompts: Prompt[];
  log: TurnLog;
}

/** Works out what memory puts into a request: all that it put there before, and a recall for a new prompt. */
export class Injecting {
  /** Notes that were found to be neither forgotten nor rejected, since the last change to any note. */
  private sound = new Set<string>();

  constructor(
    private readonly core: RecallServices,
    private readonly logs: TurnLogs,
  ) {
    core.memories.onChange((_, changes) => {
      if (changes.some(({ table }) => table === 'notes')) this.sound = new Set();
    });
  }

  place({ project }: Policy, headers: IncomingHttpHeaders, request: ModelRequest): Placing {
    const log = this.logs.of(project);
    const sender = senderOf(headers, request);
    const prompts = promptsOf(request);
    return { ...recognise(log, request, prompts, sender.conversation), request, sender, prompts, log };
  }

  /** Adds the turn of a new prompt to `placing`. */
  async insertions(policy: Policy, placing: Placing, signal: AbortSignal): Promise<Insertion[]> {
    const { request, sender, prompts, context, log } = placing;
    const hooked = fromHooks(request);
    const prompt = prompts.at(-1);
    await this.vet(policy, placing, signal);

    if (prompt && !placing.current && sender.aside === undefined) {
      // A prompt that has already been answered without memory is in the provider's cache as it stands.
      const recalls = hooked.length === 0 && prompt.reply === undefined;
      const added = recalls ? await this.recall(policy, placing, signal) : {};
      const turn: Turn = {
        id: newId(),
        conversation: placing.conversation,
        named: sender.conversation !== undefined || undefined,
        parent: context.at(-1)?.turn.id,
        at: new Date().toISOString(),
        prompt: prompt.digest,
        prefix: prompt.prefix,
        replies: [],
        compacted: placing.compacted || undefined,
        ...added,
      };
      log.add(turn);
      placing.current = turn;
      context.push({ turn, at: prompt.at });
    }
    return insertionsOf(placing, hooked);
  }

  /** Only what was put there before. It recalls nothing and adds no turn. */
  async earlier(policy: Policy, placing: Placing, signal: AbortSignal): Promise<Insertion[]> {
    await this.vet(policy, placing, signal);
    return insertionsOf(placing, fromHooks(placing.request));
  }

  private async vet(policy: Policy, placing: Placing, signal: AbortSignal): Promise<void> {
    if (this.doubtful(placing).length === 0) return;
    await new Deadline(policy.deadlineMs, signal, performance.now()).race(this.dropUnsound(policy, placing));
  }

  private async recall(policy: Policy, placing: Placing, signal: AbortSignal): Promise<Partial<Turn>> {
    const { request, prompts, context, compacted } = placing;
    const before = accountsOf(
      context.map(({ turn }) => turn),
      compacted,
    );
    const { sound } = this;
    const accounts = { ...before };
    const earlier = request.steps.slice(0, prompts.at(-1)?.at);
    const recalled = await recallForPrompt(
      this.core,
      {
        target: policy.target,
        conversation: { source: await this.sourceOf(policy, placing), id: placing.conversation },
        event: 'prompt',
        prompt: latestWords(request.steps, prompts),
        lastReply: earlier.findLast(({ role, texts }) => role === 'assistant' && texts.length > 0)?.texts.join('\n'),
      },
      signal,
      accounts,
    );
    for (const { id } of sound === this.sound ? recalled.notes : []) sound.add(id);
    const time = policy.time && recalled.time ? `<session_context>${recalled.time}</session_context>` : undefined;
    return { ...addedBy(recalled, before, accounts), time };
  }

  /** An agent's conversation is filed under the agent, unless its transcript was not to be found. */
  private async sourceOf({ target }: Policy, { sender: { agent }, conversation }: Placing) {
    const ours =
      agent && (await this.core.targets.read(target, (memory) => memory?.catalogue.get(`gateway:${conversation}`)));
    return agent && !ours ? agent : 'gateway';
  }

  private doubtful({ context }: Placing): string[] {
    return context.flatMap(({ turn: { notes = [] } }) => notes.flatMap(({ id }) => (this.sound.has(id) ? [] : id)));
  }

  private dropUnsound({ target }: Policy, placing: Placing): Promise<void> {
    return inScene(this.core, { target }, ({ shelves }) => {
      const isSound = (id: string) =>
        shelves.some(
          ({ store }) =>
            store.count('SELECT 1 FROM notes WHERE id = ?', [id]) > 0 && noteById(store, id)?.state !== 'rejected',
        );
      const unsound = new Set<string>();
      for (const id of this.doubtful(placing)) (isSound(id) ? this.sound : unsound).add(id);
      if (unsound.size > 0) placing.log.purge(unsound);
      return Promise.resolve();
    });
  }
}

export function insertionsOf({ context }: Placing, hooked: readonly string[] = []): Insertion[] {
  return context.flatMap(({ at, turn: { instructions = '', block, time } }) => {
    const repeated = hooked.some((text) => text.includes(instructions));
    const text = [!repeated && instructions, block, time].filter(Boolean).join('\n');
    return at === undefined || text === '' ? [] : { at, text };
  });
}

/** The texts in which a hook, or a harness that calls `inject`, has already brought memory. Tool output does not count. */
function fromHooks({ fields, steps }: ModelRequest): string[] {
  const said = steps.flatMap(({ role, texts }) => (role === 'assistant' ? [] : texts));
  return [...textsOf(fields.system ?? fields.instructions), ...said].filter(
    (text) => holdsBlock(text) || holdsInstructions(text) || HOOK_TIME.test(text),
  );
}
