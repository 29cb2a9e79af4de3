import type { DatedMessage } from '../conversations/catalogue';
import type { WalkEffects } from '../conversations/ledger';
import { type MissedKind, turnsWithMissed } from '../conversations/rereads';
import type { Memory } from '../memory/memory';
import type { BillingContext } from '../models/billing/meter';
import { versionsFrom, withdrawVersions } from '../notes/withdraw-versions';
import { addBills, emptyBill, type Bill } from '../protocol/bill';
import { WaymarkError } from '../protocol/errors';
import type { WalkPhase } from '../protocol/runs';
import { newId } from '../system/ids';
import { presentPath } from '../transcripts/discovery';
import { readTranscript } from '../transcripts/read';
import type { Transcript } from '../transcripts/transcript';
import { builtinDistiller } from './builtin';
import { WalkLocks } from './walk-locks';
import type { DistilResult, Distiller } from './distiller';
import { findWork, type FoundWork } from './episodes/find-work';
import { outlineWork } from './episodes/model-wording';
import { prepareEpisodes } from './episodes/record-work';
import { hasEffects } from './footprint';
import { findProvenance } from './note-provenance';
import { buildDistilRequest } from './distil-request';
import { saveNotes } from './save-notes';
import {
  afterBatch,
  keysOf,
  messagesOf,
  needsModel,
  nextBatch,
  shownText,
  toSegments,
  hideDisabledTools,
  type TurnBatch,
  type TurnSegment,
} from './turns';
import { giveWay } from '../system/time-slices';

const MIN_BATCH_CHARS = 1000;

/** Selects the messages that a walk covers. */
export interface WalkSelection {
  memory: Memory;
  /** The conversation's key. */
  conversation: string;
  /** The tools whose calls the distiller may see (`walk.tools`). */
  tools: readonly string[];
  /** The text, for a store that keeps none. */
  transcript?: Transcript;
  /** The caller's working folder, used when the transcript records none. */
  folder?: string;
  /** Turns that began before this time are left out, even as background. */
  since?: string;
  /** Marks from before this time do not count, and what those walks filed is replaced. */
  redoSince?: string;
  /** Takes the filed turns in which messages of this kind were missed, and no others. Their notes are added to. */
  missed?: MissedKind;
}

export interface WalkOptions extends WalkSelection {
  distiller: Distiller;
  /** `onBill` is given the bill of the whole walk. */
  call: BillingContext;
  /** The key of the last message to take. */
  until?: string;
  mayWait?: boolean;
  onPhase?: (phase: WalkPhase) => void;
  /** Called as each batch is committed, so that the caller knows what was saved even if a later batch fails. */
  onSaved?: (effects: WalkEffects) => void;
}

const locksByMemory = new WeakMap<Memory, WalkLocks>();

/** The conversation's turns as a distiller may see them, owed or not. */
export async function loadTurns(selection: WalkSelection): Promise<TurnSegment[]> {
  return selectTurns(selection, await loadMessages(selection));
}

async function loadMessages({
  memory: { catalogue },
  conversation,
  tools,
  transcript,
}: WalkSelection): Promise<DatedMessage[]> {
  const path = catalogue.text || transcript ? null : catalogue.get(conversation)?.path;
  const read = path
    ? (await readTranscript({ path: presentPath(path) }, { shownTools: new Set(tools) })).transcript
    : transcript;
  return (await catalogue.messages(conversation, read)).map((message) => hideDisabledTools(message, tools));
}

function selectTurns(
  { memory: { ledger, store }, conversation, since, redoSince, missed }: WalkSelection,
  messages: DatedMessage[],
): TurnSegment[] {
  const hidden = ledger.privateMessageKeys(conversation);
  const visible = messages.filter((message) => !hidden.has(message.key));
  if (missed) return toSegments(visible, turnsWithMissed(store, visible, missed));
  return toSegments(
    visible,
    ledger.unmarked(
      visible.map((message) => message.key),
      redoSince,
    ),
    since,
  );
}

/**
 * Distils a conversation's unmarked turns into notes, in as many batches as the distiller needs. A batch that fails
 * marks nothing.
 */
export async function walk(options: WalkOptions): Promise<'filed' | 'waiting' | 'nothing-new'> {
  const { memory, conversation, call } = options;
  options.onPhase?.('reading');
  const all = await loadMessages(options);
  const messages = options.until ? all.slice(0, all.findIndex(({ key }) => key === options.until) + 1) : all;
  const turns = selectTurns(options, messages);
  const owed = keysOf(turns.filter((segment) => segment.owed));
  if (owed.length === 0) return 'nothing-new';

  const locks = locksByMemory.get(memory) ?? new WalkLocks();
  locksByMemory.set(memory, locks);
  return locks.withLock([conversation, ...owed], call.signal, async (waited) => {
    let outcome: 'filed' | 'nothing-new' = 'nothing-new';
    let { capacityChars } = options.distiller;
    let spent = emptyBill();
    // The walk that held the lock may have marked some of these turns.
    let left = waited ? selectTurns(options, messages) : turns;
    let hidden = memory.ledger.privateMessageKeys(conversation).size;
    for (let batch; (batch = nextBatch(left, capacityChars));) {
      // Turns of a deleted conversation are never marked, so stop sending them.
      if (!memory.catalogue.get(conversation)) break;
      let bill = emptyBill();
      await memory.index.ready();
      try {
        const saved = await walkBatch(options, batch, workIn(left, batch), (soFar) =>
          call.onBill?.(addBills(spent, (bill = soFar))),
        );
        if (!saved) return 'waiting';
        outcome = 'filed';
        left = afterBatch(left, batch);
      } catch (error) {
        const sentChars = messagesOf(batch.turns).reduce((sum, message) => sum + shownText(message).length, 0);
        const tooLong = error instanceof WaymarkError && error.code === 'model-context';
        capacityChars = Math.floor(Math.min(capacityChars, sentChars) / 2);
        if (!tooLong || capacityChars < MIN_BATCH_CHARS) throw error;
      }
      spent = addBills(spent, bill);
      await giveWay();
      const nowHidden = memory.ledger.privateMessageKeys(conversation).size;
      if (nowHidden !== hidden) [left, hidden] = [selectTurns(options, messages), nowHidden];
    }
    return outcome;
  });
}

/** The work that a batch concerns. It is read from the uncut messages, from the conversation's start to the batch's end. */
function workIn(segments: readonly TurnSegment[], batch: TurnBatch): FoundWork {
  const keys = new Set(keysOf(batch.turns));
  const messages = messagesOf(segments);
  return findWork(messages.slice(0, messages.findLastIndex(({ key }) => keys.has(key)) + 1), keys);
}

/**
 * Distils one batch, then saves its notes and marks its turns in one transaction. Returns false if the distiller chose
 * to wait.
 */
async function walkBatch(
  options: WalkOptions,
  batch: TurnBatch,
  work: FoundWork,
  onBill: (bill: Bill) => void,
): Promise<boolean> {
  const { memory, distiller, call } = options;
  const { store } = memory;
  const keys = keysOf(batch.turns);
  const replaced = options.redoSince ? versionsFrom(store, keys) : new Set<string>();
  const mayWait = batch.last && options.mayWait === true;
  const skipped = distiller !== builtinDistiller && !needsModel(batch);
  let bill = emptyBill();

  call.signal.throwIfAborted();
  options.onPhase?.('distilling');
  const answer: DistilResult = skipped
    ? { kind: 'notes', notes: [], retire: [] }
    : await distiller.distil(
        { ...buildDistilRequest(memory, batch, mayWait, replaced), work: outlineWork(store, work, batch) },
        {
          ...call,
          onBill: (soFar) => onBill((bill = soFar)),
        },
      );
  call.signal.throwIfAborted();
  if (answer.kind === 'wait') {
    if (mayWait) return false;
    throw new WaymarkError(
      'bad-model-output',
      `${distiller.name} said "not yet" when it had to answer. Try again, or seat another model.`,
    );
  }

  options.onPhase?.('stamping');
  const grounds = await findProvenance(options, batch, answer);
  const saveEpisodes = await prepareEpisodes(
    options,
    work,
    distiller === builtinDistiller ? undefined : (answer.work ?? []),
  );
  await memory.index.ready();
  call.signal.throwIfAborted();
  const conversation = memory.catalogue.get(options.conversation);
  if (!conversation || conversation.private) return true;
  const id = newId();
  // Saving searches the index, which must not read a transaction that may yet be rolled back.
  memory.index.current();
  const effects = store.transact(() => {
    if (call.run && replaced.size > 0) withdrawVersions(store, replaced, call.run);
    const done = saveNotes({ memory, walk: id, conversation, batch, provenance: grounds }, answer);
    saveEpisodes(conversation, id);
    const message = messagesOf(batch.turns).findLast(({ role }) => role !== 'tool')?.id ?? '';
    const record = { id, conversation: conversation.key, message, distiller: distiller.name, run: call.run, bill };
    memory.ledger.mark({ ...record, effects: hasEffects(done) ? done : undefined }, keys);
    return done;
  });
  options.onSaved?.(effects);
  return true;
}
