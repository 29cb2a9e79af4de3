import { splitReasoning } from '../calls/reasoning';

const UNFINISHED_TAG = /^\s*(?:<[a-z]{0,9})?$/i;

/** Passes on a growing reply without its opening reasoning and without the key. What is told cannot be taken back. */
export class Teller {
  told = '';

  constructor(
    private readonly key: string | undefined,
    private readonly tell: (piece: string) => void,
  ) {}

  /** Takes the whole text so far. Until it has `ended`, whatever may yet turn into a tag or the key is held back. */
  hear(text: string, ended = false): void {
    if (!ended && UNFINISHED_TAG.test(text)) return;
    const opensReasoning = /^\s*<(?:think|thinking|thought|reasoning)>/i.test(text);
    const answer = this.withoutKey(opensReasoning ? splitReasoning(text).answer : text);
    if (!ended && UNFINISHED_TAG.test(answer)) return;
    const piece = answer.slice(this.told.length, answer.length - (ended ? 0 : this.keyCharsAtEnd(answer)));
    if (piece === '') return;
    this.told += piece;
    this.tell(piece);
  }

  withoutKey(text: string): string {
    return this.key ? text.replaceAll(this.key, '[key]') : text;
  }

  private keyCharsAtEnd(text: string): number {
    const { key = '' } = this;
    let chars = key.length;
    while (chars > 0 && !text.endsWith(key.slice(0, chars))) chars--;
    return chars;
  }
}
