import type { Conversation, DatedMessage } from '../../conversations/catalogue';
import { markDeadEnd, saveEpisode } from '../../notes/episode-storage';
import { findNote } from '../../notes/note-storage';
import type { WalkOrigin } from '../../notes/save-walker-note';
import { parseEpisode } from '../../text/episode-text';
import type { WorkWording } from '../distiller';
import { provenanceFinder, type NoteProvenance, type ProvenanceScope } from '../note-provenance';
import { reasonOf } from './describe-work';
import { findFaultedEpisode } from './earlier-dead-ends';
import type { FoundWork } from './find-work';
import { chooseWording } from './model-wording';

/** The messages of a source that are cited. More would only make each version larger. */
const MAX_CITED = 40;

/** Saves the episodes. Call it in the transaction that marks the messages. `walk` is the id of that walk. */
export type SaveWork = (conversation: Conversation, walk: string) => void;

/**
 * Looks up the branch and files of the work, which may run git, and returns the step that saves it. `wordings` is what a
 * model wrote, and is absent when there is no model.
 */
export async function prepareEpisodes(
  scope: ProvenanceScope,
  found: FoundWork,
  wordings?: WorkWording[],
): Promise<SaveWork> {
  const { memory } = scope;
  const wordingOf = (index: number) => wordings?.find(({ id }) => id === index + 1);
  const findProvenance = provenanceFinder(scope);
  const provenances: (NoteProvenance | undefined)[] = [];
  for (const [index, { messages, described }] of found.pieces.entries()) {
    const changed = messages.some(found.isNew) && (described ?? wordingOf(index));
    provenances.push(changed ? await findProvenance(messages.at(-1)?.at, described?.files ?? []) : undefined);
  }
  const faulted = await findFaulted(scope, found);

  return (conversation, walk) => {
    const originOf = (messages: DatedMessage[]) => sourceOf(conversation, walk, messages);
    for (const { name, setback } of faulted) {
      const ending = { outcome: setback.outcome, evidence: reasonOf(setback.reason) };
      markDeadEnd(memory.store, name, ending, originOf(setback.turn.messages));
    }
    for (const [index, work] of found.pieces.entries()) {
      const note = findNote(memory.store, work.name);
      const stored = note && parseEpisode(note.body);
      const wording = chooseWording(work, {
        earlier: stored && { title: note.description, episode: stored },
        byModel: wordingOf(index),
        keepEarlier: wordings !== undefined || !work.messages.some(found.isNew),
        revived:
          work.messages.some((message) => found.isNew(message) && message.call?.wrote) ||
          work.piece.cleared?.messages.some(found.isNew) === true,
      });
      // The last change before the new messages is only ever updated, since its own turns may have been left unfiled.
      const provenance = provenances[index] ?? note;
      if (!wording || !provenance) continue;
      const { branch, commit, hashes, files = wording.files } = provenance;
      const origin = { ...originOf(work.messages), branch, commit };
      // A version belongs to the messages that brought it about, so that redoing or deleting those takes it back.
      const cause = work.messages.some(found.isNew) ? undefined : found.lastKey;
      saveEpisode(
        memory.store,
        { ...wording, name: work.name, files, hashes, cueTexts: work.cueTexts },
        { ...origin, said: cause ?? origin.said },
      );
    }
    for (const { draft, messages } of found.cures) saveEpisode(memory.store, draft, originOf(messages));
  };
}

/** The episodes of other conversations that the new messages take back or report broken. */
async function findFaulted({ memory, conversation }: ProvenanceScope, { straySetbacks }: FoundWork) {
  if (straySetbacks.length > 0) await memory.episodeIndex.ready();
  return straySetbacks.flatMap((setback) => {
    const name = findFaultedEpisode(memory, setback, memory.catalogue.get(conversation)?.id)?.name;
    return name ? { name, setback } : [];
  });
}

function sourceOf({ id, path, lastAt }: Conversation, walk: string, messages: DatedMessage[]): WalkOrigin {
  const { key: said = '', at: date = lastAt } = messages.at(-1) ?? {};
  const spoken = messages.filter(
    ({ role }, at) => role === 'user' || (role === 'assistant' && messages[at + 1]?.role !== 'tool'),
  );
  const cited = (spoken.length > 0 ? spoken : messages).slice(0, MAX_CITED).map((message) => message.id);
  return { walk, said, date, source: { conversation: id, path: path ?? undefined, messages: cited } };
}
