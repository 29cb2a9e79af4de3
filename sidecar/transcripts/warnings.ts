const MAX_WARNINGS = 20;

/** What could not be read in one file. A warning names a place and never quotes what is there. */
export class Warnings {
  private readonly sentences: string[] = [];
  private unlisted = 0;

  constructor(private readonly file: string) {}

  /** `problem` completes a sentence whose subject is `place`. */
  add(place: string, problem: string): void {
    if (this.sentences.length < MAX_WARNINGS) this.sentences.push(`${this.file}: ${place} ${problem}.`);
    else this.unlisted++;
  }

  skipped(place: string, fault: string): void {
    this.add(place, `${fault}, and was skipped`);
  }

  list(): string[] {
    if (this.unlisted === 0) return this.sentences;
    return [
      ...this.sentences,
      `${this.file}: ${this.unlisted} more ${this.unlisted === 1 ? 'line' : 'lines'} could not be read.`,
    ];
  }
}
