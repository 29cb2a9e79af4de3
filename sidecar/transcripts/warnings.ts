const MAX_WARNINGS = 20;

/** Collects what could not be read in one file. A warning gives a position and never quotes the content. */
export class Warnings {
  private readonly messages: string[] = [];
  private omitted = 0;

  constructor(private readonly file: string) {}

  /** `problem` completes a sentence whose subject is `place`. */
  add(place: string, problem: string): void {
    if (this.messages.length < MAX_WARNINGS) this.messages.push(`${this.file}: ${place} ${problem}.`);
    else this.omitted++;
  }

  /** A problem with the file as a whole, which comes before the rest. `sentences` follows the file's name. */
  aboutFile(sentences: string): void {
    this.messages.unshift(`${this.file}: ${sentences}`);
  }

  skipped(place: string, fault: string): void {
    this.add(place, `${fault}, and was skipped`);
  }

  list(): string[] {
    if (this.omitted === 0) return this.messages;
    return [
      ...this.messages,
      `${this.file}: ${this.omitted} more ${this.omitted === 1 ? 'line' : 'lines'} could not be read.`,
    ];
  }
}
