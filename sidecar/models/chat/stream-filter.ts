import { splitReasoning } from '../calls/reasoning-tags';

const UNFINISHED_TAG = /^\s*(?:<[a-z]{0,9})?$/i;

/** Emits a streaming reply without its leading reasoning tags and with the key redacted. */
export class StreamFilter {
  emitted = '';

  constructor(
    private readonly key: string | undefined,
    private readonly emit: (piece: string) => void,
  ) {}

  /** Takes the whole text so far. Until `ended`, it holds back any text that could still become a tag or the key. */
  update(text: string, ended = false): void {
    if (!ended && UNFINISHED_TAG.test(text)) return;
    const opensReasoning = /^\s*<(?:think|thinking|thought|reasoning)>/i.test(text);
    const answer = this.withoutKey(opensReasoning ? splitReasoning(text).answer : text);
    if (!ended && UNFINISHED_TAG.test(answer)) return;
    const piece = answer.slice(this.emitted.length, answer.length - (ended ? 0 : this.keyCharsAtEnd(answer)));
    if (piece === '') return;
    this.emitted += piece;
    this.emit(piece);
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
