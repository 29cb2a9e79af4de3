/** Release 0.1.0 cut a title after 30 characters, even in mid-word. Such a title is cut again, and a chosen one stays. */
import { titleFrom } from '../transcripts/draft';
import type { Message } from '../transcripts/transcript';
import { leadingWords } from '../transcripts/voice';
import type { Store } from '../store/store';
import { giveWay } from '../system/time-slices';
import type { Catalogue } from './catalogue';

const OLD_TITLE_CHARS = 30;
const CLONE_SUFFIXES = /(?: \(copy\))*$/;

/** Today's title in place of one that was cut from the first prompt. Any other comes back as it is. */
export function recutTitle(title: string, messages: readonly Message[]): string {
  const suffix = CLONE_SUFFIXES.exec(title)?.[0] ?? '';
  const cut = title.slice(0, title.length - suffix.length);
  const opening = messages.find(({ role }) => role === 'user') ?? messages.find(({ text }) => text);
  const oldCutOf = (text: string) =>
    Array.from(text.slice(0, 1000).replace(/\s+/g, ' ')).slice(0, OLD_TITLE_CHARS).join('').trimEnd();
  const wasCut = opening && [opening.text, leadingWords(opening)].some((text) => text && oldCutOf(text) === cut);
  return wasCut ? (titleFrom(messages) ?? cut) + suffix : title;
}

/** Cuts the stored titles again, once. One whose text cannot be read stays as it is. */
export async function recutStoredTitles(
  { store, catalogue }: { store: Store; catalogue: Catalogue },
  signal: AbortSignal,
): Promise<void> {
  for (const { key } of store.all<{ key: string }>('SELECT key FROM titles_due')) {
    const messages = await catalogue.messages(key).catch(() => []);
    signal.throwIfAborted();
    store.transact(() => {
      const title = catalogue.get(key)?.title ?? '';
      const recut = recutTitle(title, messages);
      if (recut !== title) catalogue.retitle(key, recut, messages);
      store.run('DELETE FROM titles_due WHERE key = ?', [key]);
    });
    await giveWay();
  }
}
