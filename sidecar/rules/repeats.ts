/** Counts the times that the person had to say a rule again, and finds whether the model had it by then. */
import { titleOf } from '../conversations/titles';
import type { Memory } from '../memory/memory';
import { noteById } from '../notes/note-storage';
import { failureOf } from '../protocol/errors';
import type { RecallRecord } from '../protocol/evidence';
import type { RuleDelivery, RuleRepeat } from '../protocol/rules';
import type { RecallServices } from '../recall';
import { instructionFileMatcher } from '../recall/agent-instruction-files';
import { isRecallOf } from '../recall/log/conversation-filter';
import type { RecallLog } from '../recall/log/recall-log';
import { PASSED_OVER_LOGGED } from '../recall/log/recall-logger';
import { setImmediate as yieldTurn } from 'node:timers/promises';

/** A run files many conversations in a row, and they are judged together. */
const SETTLE_DELAY_MS = 2000;

interface Repeat {
  note: string;
  message: string;
  conversation: string;
  at: string;
  position: number;
  saidHere: number;
  delivery: RuleDelivery | null;
}

/** Every saying but the first. History is filed in any order, so dates decide which that is. A carve can be the first. */
const REPEATS = `WITH said AS (
    SELECT note, sayings.message, sayings.conversation, messages.at, position, max(delivery) AS delivery
    FROM sayings JOIN versions ON versions.id = version JOIN walks ON walks.id = sayings.walk
      JOIN messages ON messages.conversation = sayings.conversation AND key = sayings.message
    WHERE key NOT IN (SELECT key FROM messages WHERE conversation IN (SELECT key FROM conversations WHERE private))
    GROUP BY note, sayings.message),
  placed AS (SELECT *, row_number() OVER (PARTITION BY note ORDER BY at, position) AS number,
    row_number() OVER (PARTITION BY note, conversation ORDER BY position) > 1 AS saidHere FROM said)
  SELECT * FROM placed WHERE number > 1 OR at > (SELECT min(date) FROM versions WHERE versions.note = placed.note)
  ORDER BY at DESC`;

/** Each note's repeats, latest first, by its id. A verdict is stored when first reached, since the recall log is bounded. */
export async function repeatsByNote(memory: Memory, log: RecallLog): Promise<Map<string, RuleRepeat[]>> {
  const { store, catalogue } = memory;
  const byNote = new Map<string, RuleRepeat[]>();
  const reached: [RuleDelivery, string, string][] = [];
  for (const repeat of store.all<Repeat>(REPEATS)) {
    const { note, message, at: date } = repeat;
    const conversation = catalogue.get(repeat.conversation);
    if (!conversation) continue;
    const delivery =
      repeat.delivery ?? judge(memory, repeat, log.read(Infinity, isRecallOf(conversation), conversation.id));
    const one = { conversation: conversation.key, title: titleOf(conversation), source: conversation.source };
    byNote.set(note, [...(byNote.get(note) ?? []), { ...one, date, delivery }]);
    if (repeat.delivery) continue;
    reached.push([delivery, message, note]);
    await yieldTurn();
  }
  const sql =
    'UPDATE sayings SET delivery = ? WHERE message = ? AND version IN (SELECT id FROM versions WHERE note = ?)';
  if (reached.length > 0) store.transact(() => reached.forEach((values) => store.run(sql, values)));
  return byNote;
}

/** `records` are the conversation's recalls, newest first. */
function judge({ store, catalogue, folders }: Memory, repeat: Repeat, records: RecallRecord[]): RuleDelivery {
  const [previous] = store.all<{ at: string }>(
    `SELECT at FROM messages WHERE conversation = ? AND position < ? AND role != 'user' ORDER BY position DESC LIMIT 1`,
    [repeat.conversation, repeat.position],
  );
  // The prompt that repeats a rule often recalls it too, which is too late to count.
  const isEarlier = ({ event, at }: RecallRecord) =>
    at <= (event === 'start' || event === 'compact' ? repeat.at : (previous?.at ?? ''));
  const earlier = records.filter((record) => !record.shadow && isEarlier(record));
  const compaction = earlier.findIndex(({ event }) => event === 'compact');
  const inContext = compaction === -1 ? earlier : earlier.slice(0, compaction + 1);

  const formerIds = store.all<{ id: string }>('SELECT id FROM former_ids WHERE note = ?', [repeat.note]);
  const isRule = ({ id }: { id: string }) => id === repeat.note || formerIds.some((former) => former.id === id);
  if (inContext.some(({ notes }) => notes.some(isRule))) return 'given';
  if (repeat.saidHere && compaction === -1) return 'said-here';
  const note = noteById(store, repeat.note);
  const mayBeInFile = inContext.some(
    ({ passedOver }) => passedOver.some(isRule) || passedOver.length >= PASSED_OVER_LOGGED,
  );
  const reader = catalogue.get(repeat.conversation)?.source ?? 'plain';
  if (note && mayBeInFile && instructionFileMatcher(folders?.() ?? [], reader)(note)) return 'in-file';
  return records.length > 0 ? 'missed' : 'no-recall';
}

/** Judges repeats soon after they are filed, while the log still holds their conversation's recalls. */
export function judgeRepeatsAsFiled({ memories, recallLogs, log }: RecallServices): void {
  memories.onOpen(({ id, store }, address) => {
    let timer: NodeJS.Timeout | undefined;
    function judgeAll(): void {
      timer = undefined;
      memories
        .useExisting([address], ([memory]) => memory && repeatsByNote(memory, recallLogs.of(id)))
        .catch((error: unknown) => log('repeats not judged', { project: id, code: failureOf(error).code }));
    }
    store.onCommit((changes) => {
      const tables = changes.map(({ table }) => table);
      if (tables.includes('sayings') && tables.includes('walks'))
        timer ??= setTimeout(judgeAll, SETTLE_DELAY_MS).unref();
    });
  });
}
