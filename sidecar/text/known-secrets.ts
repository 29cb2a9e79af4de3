import { PRIVATE, withoutPrivate } from './private-text';
import { scrub, scrubAndReport } from './scrub';
import { REDACTED } from './secrets/non-secrets';
import { Randomness, randomnessOf, readsAsWords } from './secrets/randomness';

/** These bound the time that looking for repeats takes. */
const MAX_REPEATABLE = 500;
const MAX_REPEATABLE_CHARS = 2000;
const MIN_REPEATABLE_CHARS = 7;
const MIN_PRIVATE_PHRASE_CHARS = 12;
const PARTS = /[\p{L}\p{N}]{3,}/gu;
const SPEAKS_OF_SECRET = /pass|pwd?\b|secret|token|key|login|cred|private/i;

/**
 * The secrets and private text that have been seen in some texts, so that they can be removed where they are repeated
 * with nothing to give them away. It is kept only in memory.
 */
export class KnownSecrets {
  /** What replaces each. An ordinary word is left out, since its other uses are innocent. */
  private readonly repeatable = new Map<string, string>();
  /** The runs of letters and digits in every secret, in lower case. */
  private readonly parts = new Set<string>();

  /** Scrubs a text, and remembers what it removed. */
  learn(text: string): string {
    const kept = withoutPrivate(text, (content) => this.addPrivate(content));
    return scrubAndReport(kept, (secret) => this.add(secret, REDACTED));
  }

  addPrivate(content: string): void {
    const whole = content.trim();
    if (whole.length >= MIN_PRIVATE_PHRASE_CHARS) this.addRepeatable(whole, PRIVATE);
    for (const word of whole.split(/\s+/)) this.add(word.replace(/^["'`(]+|["'`).,;:]+$/g, ''), PRIVATE);
  }

  withoutRepeats(text: string): string {
    let rest = text;
    for (const [secret, mark] of this.repeatable) if (rest.includes(secret)) rest = rest.replaceAll(secret, mark);
    return rest;
  }

  scrub(text: string): string {
    return this.withoutRepeats(scrub(text));
  }

  /** For a title or a description, which may have been cut in the middle of a secret. */
  scrubExcerpt(text: string): string {
    return this.scrub(text).replace(/[^\s"'`=:…]{4,200}(?=…?$)/, (tail) => {
      const cut = [...this.repeatable].find(([secret]) => secret.startsWith(tail));
      return cut?.[1] ?? tail;
    });
  }

  /** For a name made from the words of a text. `scrubbed` is that text. */
  scrubSlug(slug: string, scrubbed: string): string {
    const isPart = this.partTest(slug, scrubbed);
    return this.withoutRepeats(slug).replace(PARTS, (word) => (isPart(word) ? 'redacted' : word));
  }

  /**
   * For cues and slugs, where a secret has lost its symbols and its case: tests whether a word holds part of one. An
   * ordinary word counts only if `loose` speaks of a secret and `scrubbed`, the text that it describes, lacks the word.
   */
  partTest(loose: string, scrubbed: string): (word: string) => boolean {
    const isPart = (part: string) =>
      this.parts.has(part) &&
      !scrubbed.toLowerCase().includes(part) &&
      (/\d/.test(part) || !readsAsWords(part) || SPEAKS_OF_SECRET.test(loose));
    return (word) => word.toLowerCase().match(PARTS)?.some(isPart) ?? false;
  }

  private add(secret: string, mark: string): void {
    if (secret.length > MAX_REPEATABLE_CHARS) return;
    for (const part of secret.toLowerCase().match(PARTS) ?? []) this.parts.add(part);
    const isDistinctive = randomnessOf(secret) >= Randomness.disguised || /^[A-Za-z]+\d\w*$|^\d{7}|@/.test(secret);
    if (secret.length >= MIN_REPEATABLE_CHARS && isDistinctive) this.addRepeatable(secret, mark);
  }

  private addRepeatable(secret: string, mark: string): void {
    if (this.repeatable.size < MAX_REPEATABLE && secret.length <= MAX_REPEATABLE_CHARS)
      this.repeatable.set(secret, mark);
  }
}
