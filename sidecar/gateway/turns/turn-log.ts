import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { scrubBlock, withoutEntries } from '../../recall/block';
import { makePrivateFolder, namesIn, OWNER_ONLY_FILE, readIfPresent, writeDurably } from '../../system/files';
import { parseJson } from '../../system/json';
import type { KnownSecrets } from '../../text/known-secrets';

const TURNS_KEPT = 10_000;
const REPLIES_KEPT = 8;

const LoggedTurn = z.object({
  id: z.string(),
  conversation: z.string(),
  /** True when the client gave the conversation its id. */
  named: z.boolean().optional(),
  /** The previous turn in this turn's context. */
  parent: z.string().optional(),
  at: z.iso.datetime(),
  /** Digests of the prompt, of the conversation up to it, and of each first reply that it has received. */
  prompt: z.string(),
  prefix: z.string(),
  replies: z.array(z.string()),
  /** The provider's ids for its latest responses, which a later request may name in place of a history. */
  responses: z.array(z.string()).optional(),
  /** True once the client has dropped some of the conversation from the context. */
  compacted: z.boolean().optional(),
  /** The texts that were appended to the prompt, in this order. */
  instructions: z.string().optional(),
  block: z.string().optional(),
  time: z.string().optional(),
  /** The block's notes, in its order. */
  notes: z.array(z.object({ id: z.string(), digest: z.string() })).optional(),
  /** The ids of the standing notes, on the turn that received them. */
  standing: z.array(z.string()).optional(),
  /** The digest of each instruction given here, by name. It is empty for one that was withdrawn. */
  instructed: z.record(z.string(), z.string()).optional(),
  /** True when a note was removed from the block, and false once the next request has logged the cache miss. */
  altered: z.boolean().optional(),
  /** True once a Messages request with this turn in it has gone upstream without the gateway's changes. */
  lapsed: z.boolean().optional(),
});
/** A prompt that passed through the gateway, and what was appended to it. The prompt's own text is not stored. */
export type LoggedTurn = z.infer<typeof LoggedTurn>;

const Change = LoggedTurn.partial().required({ id: true });

/** The leading newline ends any partial line left by a crash. */
const lineOf = (change: z.infer<typeof Change>) => `\n${JSON.stringify(change)}`;

/**
 * One project's turns, as a JSON Lines file in which each line is a turn or an update to one. Lines are written before
 * the request goes upstream. They are not fsynced, since losing one costs only a cache miss.
 */
export class TurnLog {
  private readonly turns = new Map<string, LoggedTurn>();
  private readonly byPrompt = new Map<string, LoggedTurn[]>();
  private readonly byResponse = new Map<string, LoggedTurn>();
  private readonly latest = new Map<string, LoggedTurn>();
  private linesSinceTrim = 0;

  constructor(private readonly file: string) {
    const lines = readIfPresent(file)?.toString().split('\n') ?? [];
    for (const change of lines.flatMap((line) => parseJson(line, Change) ?? [])) {
      const turn = LoggedTurn.safeParse({ ...this.turns.get(change.id), ...change }).data;
      if (turn) this.turns.set(turn.id, turn);
    }
    this.reindex();
    this.linesSinceTrim = lines.length - this.turns.size;
  }

  /** Oldest first. */
  withPrompt(digest: string): readonly LoggedTurn[] {
    return this.byPrompt.get(digest) ?? [];
  }

  ofResponse(id: string): LoggedTurn | undefined {
    return this.byResponse.get(id);
  }

  latestIn(conversation: string): LoggedTurn | undefined {
    return this.latest.get(conversation);
  }

  /** A turn and those before it, latest first. */
  lineage(last?: LoggedTurn): LoggedTurn[] {
    const turns: LoggedTurn[] = [];
    for (let turn = last; turn && turns.length < this.turns.size; turn = this.turns.get(turn.parent ?? ''))
      turns.push(turn);
    return turns;
  }

  add(turn: LoggedTurn): void {
    this.append(lineOf(turn));
    this.turns.set(turn.id, turn);
    this.index(turn);
  }

  change(turn: LoggedTurn, change: Partial<LoggedTurn>): void {
    this.append(lineOf({ ...change, id: turn.id }));
    Object.assign(turn, change);
  }

  /** Sets the flag in memory first, because an unwritable log may be why the request was forwarded unchanged. */
  markLapsed(turns: readonly LoggedTurn[]): void {
    const fresh = turns.filter(({ lapsed }) => !lapsed);
    for (const turn of fresh) turn.lapsed = true;
    for (const turn of fresh) this.change(turn, { lapsed: true });
  }

  /** Records a reply's digest and response id. Pass `reply` only for the first reply to the prompt. */
  recordReply(turn: LoggedTurn, reply: string | undefined, response: string | undefined): void {
    const latest = (all: string[] | undefined, one: string) => [...(all ?? []), one].slice(-REPLIES_KEPT);
    if (reply && !turn.replies.includes(reply)) this.change(turn, { replies: latest(turn.replies, reply) });
    if (response) {
      this.change(turn, { responses: latest(turn.responses, response) });
      this.byResponse.set(response, turn);
    }
    if (this.linesSinceTrim > 2 * TURNS_KEPT) this.trim();
  }

  /** Removes notes from every block, and rewrites the file so that none of their text remains. */
  purge(ids: ReadonlySet<string>): void {
    const affected = [...this.turns.values()].filter(({ notes }) => notes?.some(({ id }) => ids.has(id)));
    const changes = new Map(
      affected.map((turn) => {
        const { block = '', notes = [] } = turn;
        const left = withoutEntries(block, (position) => ids.has(notes[position]?.id ?? ''));
        return [turn, { block: left, notes: notes.filter(({ id }) => !ids.has(id)), altered: true }];
      }),
    );
    this.rewrite(changes);
  }

  /** Scrubs the blocks again, since each is sent with every later request of its conversation. */
  scrub(known: KnownSecrets): void {
    const changes = new Map<LoggedTurn, Partial<LoggedTurn>>();
    for (const turn of this.turns.values()) {
      const block = turn.block && scrubBlock(turn.block, known);
      if (block !== turn.block) changes.set(turn, { block, altered: true });
    }
    this.rewrite(changes);
  }

  private rewrite(changes: ReadonlyMap<LoggedTurn, Partial<LoggedTurn>>): void {
    if (changes.size === 0) return;
    writeDurably(this.file, [...this.turns.values()].map((turn) => lineOf({ ...turn, ...changes.get(turn) })).join(''));
    for (const [turn, change] of changes) Object.assign(turn, change);
  }

  /** Keeps the latest turns, and the earlier ones of their conversations. */
  private trim(): void {
    const all = [...this.turns.values()];
    const kept = new Set(all.slice(-TURNS_KEPT).map(({ id }) => id));
    for (const { id, parent } of all.toReversed()) if (parent && kept.has(id)) kept.add(parent);
    for (const { id } of all) if (!kept.has(id)) this.turns.delete(id);
    this.reindex();
    this.linesSinceTrim = 0;
    writeDurably(this.file, [...this.turns.values()].map(lineOf).join(''));
  }

  private append(line: string): void {
    if (this.turns.size === 0) makePrivateFolder(dirname(this.file));
    appendFileSync(this.file, line, { mode: OWNER_ONLY_FILE });
    this.linesSinceTrim++;
  }

  private reindex(): void {
    for (const index of [this.byPrompt, this.byResponse, this.latest]) index.clear();
    for (const turn of this.turns.values()) this.index(turn);
  }

  private index(turn: LoggedTurn): void {
    const same = this.byPrompt.get(turn.prompt) ?? [];
    same.push(turn);
    this.byPrompt.set(turn.prompt, same);
    for (const response of turn.responses ?? []) this.byResponse.set(response, turn);
    this.latest.set(turn.conversation, turn);
  }
}

/** The turn logs of every project in one home. */
export class TurnLogs {
  private readonly open = new Map<string, TurnLog>();

  constructor(private readonly folder: string) {}

  of(project: string): TurnLog {
    const log = this.open.get(project) ?? new TurnLog(this.fileOf(project));
    this.open.set(project, log);
    return log;
  }

  /** Checks every project's log, since a user-scope note can appear in any of them. */
  purge(note: string): void {
    for (const project of namesIn(this.folder)) {
      if (readIfPresent(this.fileOf(project))?.includes(note)) this.of(project).purge(new Set([note]));
    }
  }

  /** Takes a project's id, or `user`, whose notes may be in any log. */
  scrub(storeId: string, known: KnownSecrets): void {
    for (const project of namesIn(this.folder))
      if (storeId === 'user' || storeId === project) this.of(project).scrub(known);
  }

  private fileOf(project: string): string {
    return join(this.folder, project, 'turns.jsonl');
  }
}
