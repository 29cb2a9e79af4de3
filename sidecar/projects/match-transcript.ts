import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import { databaseHolding } from '../transcripts/databases';
import { existedAt, readableStat } from './folder-identity';
import { findCheckout } from './git-checkout';
import { allPlaces, canonical, nearestPlace, standingOf, type Place } from './places';
import { normaliseRemote } from './remotes';

/** What a transcript records about the folder that its conversation was held in. */
export interface TranscriptLocation {
  cwd?: string;
  /** The SHA-256 of the folder's path, for agents that record only that. */
  cwdHash?: string;
  remote?: string;
}

/**
 * Returns a function that finds a conversation's place. It caches its results, so make a new one for each scan.
 * `unsaved` places count as if they had been saved.
 */
export function placeMatcher(machine: Store, unsaved: Place[] = []): (origin: TranscriptLocation) => Place | undefined {
  const saved = allPlaces(machine).filter(({ path }) => !unsaved.some((place) => place.path === path));
  const places = [...unsaved, ...saved].filter((place) => place.folder !== '');
  const answers = new Map<string, Place | undefined>();
  return (origin) => {
    const key = origin.remote ? `${origin.cwd ?? ''}\n${origin.remote}` : (origin.cwd ?? origin.cwdHash ?? '');
    if (!answers.has(key)) {
      const place = match(places, origin);
      answers.set(key, place && standingOf(place) !== 'replaced' ? place : undefined);
    }
    return answers.get(key);
  };
}

/** Whether a transcript was begun in the folder that had this place's path before it. */
export function predates(transcript: string, { since }: Place): boolean {
  if (since <= 0) return false;
  const stat = readableStat(transcript);
  return ((stat ? existedAt(stat) : databaseHolding(transcript)?.createdAt(transcript)) ?? Infinity) < since;
}

function match(places: Place[], { cwd, cwdHash, remote }: TranscriptLocation): Place | undefined {
  if (cwd === undefined)
    return places.find((place) => spellingsOf(place.folder).some((one) => sha256(one) === cwdHash));
  const folder = isAbsolute(cwd) ? canonical(cwd) : cwd;
  const exists = isAbsolute(cwd) && existsSync(folder);
  const checkout = exists ? readableCheckout(folder) : undefined;
  const nearest = nearestPlace(places, folder);

  if (checkout) {
    const assigned = nearest?.kind === 'assigned' && nearest.folder.length >= checkout.root.length;
    return assigned ? nearest : places.find((place) => place.path === checkout.commonDir);
  }
  if (nearest) return nearest;
  return exists || !remote ? undefined : places.find((place) => place.remote === normaliseRemote(remote));
}

/** VS Code writes a drive's letter in lower case, and a program may lower a whole Windows path to compare it. */
function spellingsOf(folder: string): string[] {
  return /^[A-Z]:/.test(folder)
    ? [folder, folder.replace(/^./, (drive) => drive.toLowerCase()), folder.toLowerCase()]
    : [folder];
}

function readableCheckout(folder: string) {
  try {
    return findCheckout(folder);
  } catch {
    // An unreadable folder cannot be matched by its repository.
    return undefined;
  }
}
