/**
 * An episode's body is labelled lines, and is the only place where its parts are stored. So exports, sync and
 * forgetting treat it as they do any note. Stored bodies are read back, so the labels must not change.
 */
import { openingLine, shorten } from './shorten';

export const EPISODE_LIMIT_CHARS = 699;

const OUTCOMES = ['verified', 'unverified', 'unfinished', 'reverted', 'reported broken'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Episode {
  asked: string;
  /** The cause, the approach or the conclusion. */
  account: string;
  /** The files that changed, as they are shown. */
  files: string;
  /** What remained to be done. */
  left: string;
  outcome: Outcome;
  /** The command that checked the work, or why it is a dead end. */
  evidence: string;
}

const LABELS = { asked: 'Asked', account: 'Account', files: 'Files', left: 'Left' } as const;
const LIMITS_CHARS = { asked: 150, files: 170, left: 110, evidence: 150 };
const BRIEF_CHARS = 160;
const OUTCOME_LINE = new RegExp(`^Outcome: (${OUTCOMES.join('|')})(?:, a dead end)?[.:] ?(.*)$`, 'm');

export const isDeadEnd = (outcome?: Outcome) => outcome === 'reverted' || outcome === 'reported broken';

const line = (label: string, text: string) => (text === '' ? '' : `${label}: ${text}\n`);

/** The account gets whatever room the other parts leave, and is cut after a sentence where it can be. */
export function formatEpisode(episode: Episode): string {
  const part = (name: 'asked' | 'files' | 'left') => line(LABELS[name], openingLine(episode[name], LIMITS_CHARS[name]));
  const evidence = openingLine(episode.evidence, LIMITS_CHARS.evidence);
  const ending = `Outcome: ${episode.outcome}${isDeadEnd(episode.outcome) ? ', a dead end' : ''}${evidence ? `: ${evidence}` : '.'}`;
  const [head, tail] = [part('asked'), part('files') + part('left') + ending];
  const roomChars = EPISODE_LIMIT_CHARS - head.length - tail.length - `${LABELS.account}: \n`.length;
  const cut = openingLine(episode.account, roomChars);
  const sentences = cut.endsWith('…') ? /^.*[.。](?= |$)/.exec(cut)?.[0] : undefined;
  return head + line(LABELS.account, sentences && sentences.length > roomChars * 0.6 ? sentences : cut) + tail;
}

/** Undefined for a body that a person has rewritten in another form. */
export function parseEpisode(body: string): Episode | undefined {
  const [, word, evidence = ''] = OUTCOME_LINE.exec(body) ?? [];
  const outcome = OUTCOMES.find((one) => one === word);
  const part = (name: keyof typeof LABELS) => new RegExp(`^${LABELS[name]}: (.*)$`, 'm').exec(body)?.[1] ?? '';
  return (
    outcome && {
      asked: part('asked'),
      account: part('account'),
      files: part('files'),
      left: part('left'),
      outcome,
      evidence,
    }
  );
}

/** The same lines, with the long ones cut. The request is left out where the title says that it told little. */
export function episodeInBrief({ body, description }: { body: string; description: string }): string {
  const episode = parseEpisode(body);
  if (!episode) return description;
  const asked = episode.asked.startsWith(description.slice(0, BRIEF_CHARS / 4)) ? episode.asked : '';
  return formatEpisode({ ...episode, asked, account: shorten(episode.account, BRIEF_CHARS) });
}
