/** What a model is told of the work in a batch, and how its wording is merged with what the tool calls show. */

import { findNote } from '../../notes/note-storage';
import type { Store } from '../../store/store';
import { isDeadEnd, parseEpisode, type Episode } from '../../text/episode-text';
import type { WorkOutline, WorkWording } from '../distiller';
import type { TurnBatch } from '../turns';
import { isPlantedOrder } from './account';
import type { DescribedWork } from './describe-work';
import type { FoundWork, NamedWork } from './find-work';
import { sentencesOf } from './prose';

const NO_EPISODE: Episode = { asked: '', account: '', files: '', left: '', outcome: 'unverified', evidence: '' };

export function outlineWork(store: Store, { pieces }: FoundWork, { background, turns }: TurnBatch): WorkOutline[] {
  return pieces.map(({ name, messages, described }, index) => {
    const keys = new Set(messages.map(({ key }) => key));
    const soFar = parseEpisode(findNote(store, name)?.body ?? '');
    return {
      id: index + 1,
      turns: turns.flatMap((turn, at) =>
        turn.messages.some(({ key }) => keys.has(key)) ? background.length + at + 1 : [],
      ),
      changed: Boolean(described?.files.length),
      soFar: soFar && `${soFar.asked} ${soFar.account}`.trim(),
    };
  });
}

const withoutOrders = (text = '') =>
  sentencesOf(text)
    .filter((sentence) => !isPlantedOrder(sentence))
    .join(' ');

export interface WordingSources {
  /** The stored episode. */
  earlier?: { title: string; episode: Episode };
  byModel?: WorkWording;
  /** Whether a model is the distiller, so that the stored wording is better than a fresh one made without it. */
  keepEarlier: boolean;
  /** Whether the new messages changed a file or took back a report of failure, so that a dead end is live again. */
  revived: boolean;
}

/** Files and checks always come from the tool calls. Undefined if there is nothing to tell. */
export function chooseWording(
  { described }: NamedWork,
  { earlier, byModel, keepEarlier, revived }: WordingSources,
): DescribedWork | undefined {
  const account = withoutOrders(byModel?.account);
  if (!described && !earlier && !account) return undefined;
  let episode = described?.episode ?? earlier?.episode ?? NO_EPISODE;
  let title = described?.title ?? earlier?.title ?? '';
  if (account) {
    const asked = withoutOrders(byModel?.asked) || episode.asked;
    [episode, title] = [{ ...episode, asked, account, left: withoutOrders(byModel?.left) }, asked || account];
  } else if (earlier && keepEarlier) {
    const { asked, account: told, left } = earlier.episode;
    [episode, title] = [{ ...episode, asked, account: told, left }, earlier.title];
  }

  const failed = withoutOrders(byModel?.failed);
  const stillDead = earlier && isDeadEnd(earlier.episode.outcome) && !revived;
  if (failed)
    episode = {
      ...episode,
      outcome: episode.outcome === 'reverted' ? 'reverted' : 'reported broken',
      evidence: failed,
      left: '',
    };
  else if (stillDead && !(episode.outcome === 'reverted' && earlier.episode.outcome !== 'reverted'))
    episode = { ...episode, outcome: earlier.episode.outcome, evidence: earlier.episode.evidence, left: '' };
  return { episode, title, files: described?.files ?? [] };
}
