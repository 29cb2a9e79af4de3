import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { withoutEntries } from '../../recall/block';
import { makePrivateFolder, OWNER_ONLY_FILE, readIfPresent, writeDurably } from '../../system/files';
import { parseJson } from '../../system/json';

const TURNS_KEPT = 10_000;
const REPLIES_KEPT = 8;

const Turn = z.object({
  id: z.string(),
  conversation: z.string(),
  /** True when the client gave the conversation its id. */
  named: z.boolean().optional(),
  /** The turn before it in the context that it was asked in. */
  parent: z.string().optional(),
  at: z.iso.datetime(),
  /** Digests of the prompt, of all that led to it, and of its first replies. */
  prompt: z.string(),
  prefix: z.string(),
  replies: z.array(z.string()),
  /** The provider's ids for its latest responses, which a later request may name in place of a history. */
  responses: z.array(z.string()).optional(),
  /** True once the client has dropped some of the conversation from the context. */
  compacted: z.boolean().optional(),
  /** What was put after the prompt, in this order. */
  instructions: z.string().optional(),
  block: z.string().optional(),
  time: z.string().optional(),
  /** The block's notes, in its order. */
  notes: z.array(z.object({ id: z.string(), digest: z.string() })).optional(),
  /** The ids of the standing notes, on the turn that was offered them. */
  standing: z.array(z.string()).optional(),
  /** The digest of each instruction given here, by name. It is empty for one that was withdrawn. */
  instructed: z.record(z.string(), z.string()).optional(),
  /** Set from the removal of a note until the next request has recorded the miss, and false after that. */
  altered: z.boolean().optional(),
  /** True once a Messages request with this turn in it has gone upstream without the gateway's changes. */
  lapsed: z.boolean().optional(),
});
/** One prompt that passed through the gateway, and what memory put after it. It holds none of the prompt's words. */
export type Turn = z.infer<typeof Turn>;

const Change = Turn.partial().required({ id: true });

/** The opening line end closes any line that a crash cut short. */
const lineOf = (change: z.infer<typeof Change>) => `\n${JSON.stringify(change)}`;

/**
 * One project's turns. A line is a turn or a change to one. It is written before the request goes upstream, and not
 * synced, since losing one costs a cache miss and nothing else.
 */
export class TurnLog {
  private readonly turns = new Map<string, Turn>();
  private readonly byPrompt = new Map<string, Turn[]>();
  private readonly byResponse = new Map<string, Turn>();
  private readonly latest = new Map<string, Turn>();
  private linesSinceTrim = 0;

  constructor(private readonly file: string) {
    const lines = readIfPresent(file)?.toString().split('\n') ?? [];
    for (const change of lines.flatMap((line) => parseJson(line, Change) ?? [])) {
      const turn = Turn.safeParse({ ...this.turns.get(change.id), ...change }).data;
      if (turn) this.turns.set(turn.id, turn);
    }
    this.reindex();
    this.linesSinceTrim = lines.length - this.turns.size;
  }

  /** Oldest first. */
  withPrompt(digest: string): readonly Turn[] {
    return this.byPrompt.get(digest) ?? [];
  }

  ofResponse(id: string): Turn | undefined {
    return this.byResponse.get(id);
  }

  latestIn(conversation: string): Turn | undefined {
    return this.latest.get(conversation);
  }

  /** A turn and those before it, latest first. */
  lineage(last?: Turn): Turn[] {
    const turns: Turn[] = [];
    for (let turn = last; turn && turns.length < this.turns.size; turn = this.turns.get(turn.parent ?? ''))
      turns.push(turn);
    return turns;
  }

  add(turn: Turn): void {
    this.append(lineOf(turn));
    this.turns.set(turn.id, turn);
    this.index(turn);
  }

  change(turn: Turn, change: Partial<Turn>): void {
    this.append(lineOf({ ...change, id: turn.id }));
    Object.assign(turn, change);
  }

  /** A file that cannot be written may be the very cause, so the mark is held in memory first. */
  lapse(turns: readonly Turn[]): void {
    const fresh = turns.filter(({ lapsed }) => !lapsed);
    for (const turn of fresh) turn.lapsed = true;
    for (const turn of fresh) this.change(turn, { lapsed: true });
  }

  /** `reply` is given for the first reply to the prompt alone. */
  answered(turn: Turn, reply: string | undefined, response: string | undefined): void {
    const latest = (all: string[] | undefined, one: string) => [...(all ?? []), one].slice(-REPLIES_KEPT);
    if (reply && !turn.replies.includes(reply)) this.change(turn, { replies: latest(turn.replies, reply) });
    if (response) {
      this.change(turn, { responses: latest(turn.responses, response) });
      this.byResponse.set(response, turn);
    }
    if (this.linesSinceTrim > 2 * TURNS_KEPT) this.trim();
  }

  /** Takes notes out of every block, and leaves nothing of them in the file. */
  purge(ids: ReadonlySet<string>): void {
    const holders = [...this.turns.values()].filter(({ notes }) => notes?.some(({ id }) => ids.has(id)));
    if (holders.length === 0) return;
    const changes = new Map(
      holders.map((turn) => {
        const { block = '', notes = [] } = turn;
        const left = withoutEntries(block, (position) => ids.has(notes[position]?.id ?? ''));
        return [turn, { block: left, notes: notes.filter(({ id }) => !ids.has(id)), altered: true }];
      }),
    );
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

  private index(turn: Turn): void {
    const same = this.byPrompt.get(turn.prompt) ?? [];
    same.push(turn);
    this.byPrompt.set(turn.prompt, same);
    for (const response of turn.responses ?? []) this.byResponse.set(response, turn);
    this.latest.set(turn.conversation, turn);
  }
}
