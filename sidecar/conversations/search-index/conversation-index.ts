import type { TableChange } from '../../store/changes';
import type { Store } from '../../store/store';
import { statIfPresent } from '../../system/files';
import { sha256 } from '../../system/ids';
import { KeyedQueue } from '../../system/keyed-queue';
import { timeSlicer, type Pause } from '../../system/time-slices';
import type { Message } from '../../transcripts/transcript';
import type { Catalogue, Conversation } from '../catalogue';
import { titleOf } from '../titles';
import { countWords, searchedText, type WordUse } from './indexed-words';
import { rewriteSegments, type NewEntry } from './rewrite-segments';
import type { Segment } from './segment';
import { SegmentFiles } from './segment-files';

const TITLE_WEIGHT = 3;
const PROMPT_WEIGHT = 2;
/** With fewer conversations than this to index, a search does not wait long for them. */
const BEHIND_CONVERSATIONS = 50;

const SHARING_PRIVATE_MESSAGES = `SELECT key FROM conversations WHERE private UNION SELECT conversation FROM messages
  WHERE key IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))`;

/** Takes out of a conversation what must not be found. */
export interface Censor {
  /** Changes whenever more must be taken out, which outdates the whole index. */
  edition(): string;
  /** What may be indexed of a message's text, or of the title if there is no message. */
  keep(text: string, conversation: Conversation, message?: Message): string;
}

class Outdated extends Error {}

const keysIn = ({ entries }: Segment) => entries.map(({ key }) => key);

/**
 * Keeps the words of a store's conversations in segments, which it loads on first use and updates before each use.
 * Private conversations, and those that share messages with one, are indexed in memory alone.
 */
export class ConversationIndex {
  private readonly files: SegmentFiles;
  private readonly queue = new KeyedQueue();
  private edition?: string;
  private readonly saved = new Set<Segment>();
  private readonly unsaved = new Set<Segment>();
  /** The keys of the conversations whose entries may be out of date. */
  private readonly pending = new Set<string>();
  /** Counts erasures, so that an update which began before one does not write the erased words back. */
  private erasures = 0;

  constructor(
    private readonly store: Store,
    private readonly catalogue: Catalogue,
  ) {
    this.files = new SegmentFiles(store.file);
    store.onCommit((changes) => this.follow(changes));
  }

  /** Whether enough is waiting that it should be indexed before anybody searches. */
  get isBehind(): boolean {
    return (this.files.names().length === 0 ? this.catalogue.count() : this.pending.size) >= BEHIND_CONVERSATIONS;
  }

  /** Brings the index up to date, yielding to other clients as it goes. */
  current(censor: Censor, signal?: AbortSignal): Promise<Segment[]> {
    return this.queue.run('', async () => {
      for (;;) {
        while (this.edition !== censor.edition()) await this.load(censor.edition(), timeSlicer(signal));
        try {
          if (this.pending.size > 0) await this.update(censor, signal);
          return [...this.saved, ...this.unsaved];
        } catch (error) {
          if (!(error instanceof Outdated)) throw error;
        }
      }
    });
  }

  /** Takes these conversations' words off the disk at once. Call it before they are deleted, and as they turn private. */
  withdraw(keys: readonly string[]): void {
    this.erasures++;
    // A file that goes is written again, without them, when its segment in memory is next updated.
    const loaded = new Map([...this.saved].map((segment) => [segment.name, segment]));
    for (const name of this.files.names()) {
      const held = loaded.get(name)?.entries ?? this.files.read(name)?.entries;
      if (held?.some(({ key }) => keys.includes(key))) this.files.remove(name);
    }
    for (const key of keys) this.pending.add(key);
  }

  /** Drops the whole index, for when words may be erased from any conversation. */
  erase(): void {
    this.erasures++;
    this.edition = undefined;
    this.files.removeAll();
  }

  private follow(changes: TableChange[]): void {
    for (const { table, gone, rows } of changes) {
      if (table === 'tombstones') this.erase();
      if (table !== 'messages' && table !== 'conversations') continue;
      for (const [key] of rows) if (typeof key === 'string') this.pending.add(key);
      if (gone.length > 0) this.withdraw([...new Set(gone.flatMap(([key]) => (typeof key === 'string' ? key : [])))]);
    }
  }

  private async load(edition: string, pause: Pause): Promise<void> {
    this.edition = undefined;
    this.saved.clear();
    this.unsaved.clear();
    const { erasures } = this;
    const seen = new Set<string>();
    for (const name of this.files.names()) {
      const segment = this.files.read(name);
      if (!segment) continue;
      // A backup that is copied over the folder can leave a conversation in two files.
      if (segment.edition !== edition || keysIn(segment).some((key) => seen.has(key))) this.files.remove(name);
      else {
        this.saved.add(segment);
        for (const key of keysIn(segment)) seen.add(key);
      }
      await pause();
    }
    for (const key of [...seen, ...this.keys('SELECT key FROM conversations')]) this.pending.add(key);
    if (erasures === this.erasures) this.edition = edition;
  }

  /** Throws `Outdated` if an erasure comes in between. What it has written by then is kept. */
  private async update(censor: Censor, signal?: AbortSignal): Promise<void> {
    const { erasures, edition = '' } = this;
    const privateKeys = new Set(this.keys(SHARING_PRIVATE_MESSAGES));
    // A private mark also moves the conversations that share its messages, whose own rows do not change.
    const checked = new Set([...this.pending, ...privateKeys, ...[...this.unsaved].flatMap(keysIn)]);
    this.pending.clear();
    const pause = timeSlicer(signal);
    try {
      const wanted = { saved: new Map<string, NewEntry>(), unsaved: new Map<string, NewEntry>() };
      for (const key of checked) {
        const conversation = this.catalogue.get(key);
        if (conversation) {
          const entry = { key, stamp: this.stampOf(conversation), lastAt: conversation.lastAt };
          const words = () => this.wordsOf(conversation, censor, pause);
          wanted[privateKeys.has(key) ? 'unsaved' : 'saved'].set(key, { entry, words });
        }
        await pause();
      }
      for (const place of ['saved', 'unsaved'] as const) {
        for await (const { replaced, builder } of rewriteSegments([...this[place]], checked, wanted[place], pause)) {
          if (erasures !== this.erasures || edition !== censor.edition()) throw new Outdated();
          this.replace(place, replaced, builder.load > 0 ? builder.build(edition) : undefined);
        }
      }
    } catch (error) {
      for (const key of checked) this.pending.add(key);
      throw error;
    }
  }

  private replace(place: 'saved' | 'unsaved', replaced: Segment[], segment?: Segment): void {
    for (const old of replaced) {
      this[place].delete(old);
      if (place === 'saved') this.files.remove(old.name);
    }
    if (segment) this[place].add(segment);
    if (segment && place === 'saved') this.files.write(segment);
  }

  private async wordsOf(conversation: Conversation, censor: Censor, pause: Pause): Promise<Map<string, WordUse>> {
    const uses = new Map<string, WordUse>();
    countWords(uses, censor.keep(titleOf(conversation), conversation), TITLE_WEIGHT);
    for (const message of (await this.catalogue.text?.read(conversation.key))?.values() ?? []) {
      const text = censor.keep(searchedText(message), conversation, message);
      countWords(uses, text, message.role === 'user' ? PROMPT_WEIGHT : 1);
      await pause();
    }
    return uses;
  }

  /** Changes when a conversation's text or title does. */
  private stampOf({ key, title }: Conversation): string {
    const stat = this.catalogue.text && statIfPresent(this.catalogue.text.pathOf(key));
    return sha256(`${stat?.size} ${stat?.mtimeMs} ${title}`).slice(0, 12);
  }

  private keys(sql: string): string[] {
    return this.store.all<{ key: string }>(sql).map(({ key }) => key);
  }
}
