import { literally, type SearchQuery } from './query';

/** What a word is worth where it is only a part of another. */
const PART_WEIGHT = 0.3;
/** Puts a phrase above any number of single words. */
const PHRASE_WEIGHT = 1000;

export interface WeightedWord {
  spellings: string[];
  weight: number;
}

interface Pattern {
  anywhere: RegExp;
  whole: RegExp;
  /** Matches in a stored message's JSON wherever `anywhere` does in its text. */
  inJson: RegExp;
  weight: number;
}

/** Finds a query's words and phrases in the text of the conversations that the index chose. */
export class TextMatcher {
  private readonly phrases: Pattern[];
  /** The weightiest first. */
  private readonly patterns: Pattern[];

  constructor(words: WeightedWord[], { phrases }: SearchQuery) {
    this.phrases = phrases.map((phrase) => patternOf(phrase.source, PHRASE_WEIGHT));
    const single = words.map(({ spellings, weight }) => patternOf(spellings.map(literally).join('|'), weight));
    this.patterns = [...this.phrases, ...single].sort((a, b) => b.weight - a.weight);
  }

  /** The score of a text that has everything. */
  get bestScore(): number {
    return this.patterns.reduce((sum, { weight }) => sum + weight, 0);
  }

  score(text: string): number {
    const worth = ({ anywhere, whole }: Pattern) => (anywhere.test(text) ? (whole.test(text) ? 1 : PART_WEIGHT) : 0);
    return this.patterns.reduce((sum, pattern) => sum + pattern.weight * worth(pattern), 0);
  }

  /** The most that a stored message can score, told without parsing it. */
  upperBound(json: string): number {
    return this.patterns.reduce((sum, { inJson, weight }) => sum + (inJson.test(json) ? weight : 0), 0);
  }

  /** False if a conversation's unparsed file shows that it lacks a phrase. */
  mayHavePhrases(title: string, file: string): boolean {
    return this.phrases.every(({ anywhere, inJson }) => anywhere.test(title) || inJson.test(file));
  }

  hasAnyPhrase(text: string): boolean {
    return this.phrases.some(({ anywhere }) => anywhere.test(text));
  }

  hasPhrases(texts: readonly string[]): boolean {
    return this.phrases.every(({ anywhere }) => texts.some((text) => anywhere.test(text)));
  }

  /** The weightiest word or phrase in a text. */
  find(text: string): { at: number; text: string } | undefined {
    for (const { whole, anywhere } of this.patterns) {
      const found = whole.exec(text) ?? anywhere.exec(text);
      if (found) return { at: found.index, text: found[0] };
    }
    return undefined;
  }
}

function patternOf(source: string, weight: number): Pattern {
  // JSON escapes backslashes, quotes and line breaks.
  const inJson = source.replace(/\\s\+|\\.|"/g, (token) =>
    token === '\\s+' ? '(?:\\s|\\\\[nrt])+' : token === '\\\\' || token === '"' ? `\\\\${token}` : token,
  );
  return {
    anywhere: new RegExp(source, 'i'),
    whole: new RegExp(`(?<![a-z\\d])(?:${source})(?![a-z\\d])`, 'i'),
    inJson: new RegExp(inJson, 'i'),
    weight,
  };
}
