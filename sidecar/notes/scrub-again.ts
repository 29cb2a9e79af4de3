/** Scrubs a note that an earlier release stored, whose scrubber let more through. */
import { KnownSecrets } from '../text/known-secrets';
import { scrub } from '../text/scrub';
import { Randomness, randomnessOf } from '../text/secrets/randomness';
import { NAME_LIMIT_CHARS } from './note-text';

/** The parts of a version that hold text. */
export interface VersionText {
  description: string;
  body: string;
  cues: string;
  files: string[];
  reason: string | null;
  branch: string | null;
  hashes: Record<string, string> | null;
}

const ID_CHARS = 6;
const COMMIT_OR_UUID = /^(?:[\da-f]{7,12}|[\da-f]{40}|[\da-f]{8}-[\da-f-]{27})$/;

/** `known` holds the secrets of the note's surroundings, if any are at hand. A clean note comes back equal. */
export function scrubNoteAgain<Note extends { id: string; name: string; versions: VersionText[] }>(
  note: Note,
  known?: KnownSecrets,
): Note {
  const own = new KnownSecrets();
  const name = scrubName(note, own);
  return { ...note, name, versions: note.versions.map((version) => scrubVersion(version, known ?? own)) };
}

/**
 * Teaches `own` the note's secrets, and takes them out of its name. That depends on the note alone, so every machine
 * gives the note the same new name.
 */
export function scrubName(
  { id, name, versions }: { id: string; name: string; versions: { body: string }[] },
  own: KnownSecrets,
): string {
  const bodies = versions.map(({ body }) => own.learn(body)).join('\n');
  const safe = own.scrubSlug(scrub(name), own.withoutRepeats(bodies));
  // Two names may have differed only in their secrets.
  return safe === name ? name : `${safe.slice(0, NAME_LIMIT_CHARS - ID_CHARS - 1)}-${id.slice(-ID_CHARS)}`;
}

function scrubVersion<Version extends VersionText>(version: Version, known: KnownSecrets): Version {
  const { description, files, reason, branch, hashes } = version;
  const body = known.scrub(version.body);
  return {
    ...version,
    body,
    description: description.endsWith('…') ? known.scrubExcerpt(description) : known.scrub(description),
    cues: scrubCues(version.cues, body, known),
    files: files.map(scrub),
    reason: reason && known.scrub(reason),
    branch: branch && scrub(branch),
    hashes: hashes && Object.fromEntries(Object.entries(hashes).map(([file, hash]) => [scrub(file), hash])),
  };
}

/** Cues are loose words from prompts that may be gone, so any word there that looks like a named secret goes too. */
export function scrubCues(cues: string, body: string, known: KnownSecrets): string {
  const isPart = known.partTest(cues, body);
  const namesSecret = /passw|secret|token|key|login/i.test(cues);
  const looksSecret = (word: string) =>
    namesSecret && randomnessOf(word) === Randomness.random && !COMMIT_OR_UUID.test(word) && !body.includes(word);
  return cues
    .split(' ')
    .filter((word) => !isPart(word) && !looksSecret(word))
    .join(' ');
}
