import { clearScreenDown, cursorTo, moveCursor } from 'node:readline';
import type { RunState } from '../../../protocol/runs';
import { describePhase, describePosition } from '../../../wording/format';
import { describeLogEntry, describeProgress } from './run-view';
import { printStatus } from '../terminal';

/** Shows a run on standard error: a bar that is redrawn in a terminal, and plain lines otherwise. */
export class RunProgress {
  private drawnLines = 0;
  private lastStatus = '';

  /** `printedEntries` is how many log entries the run had before it was continued. */
  constructor(private printedEntries: number) {}

  show(run: RunState): void {
    this.clear();
    for (const entry of run.log.slice(0, Math.max(0, run.concluded - this.printedEntries)).reverse())
      printStatus(describeLogEntry(entry));
    const advanced = run.concluded > this.printedEntries;
    this.printedEntries = run.concluded;
    if (process.stderr.isTTY) {
      if (run.active) this.draw(describeProgress(run));
      return;
    }
    if (advanced) printStatus(describeProgress(run)[0] ?? '');
    const { current, status, active } = run;
    const notable = current?.stalled ? 'stalled' : active && status !== 'running' ? status : '';
    if (notable !== '' && notable !== this.lastStatus) {
      printStatus(current?.stalled ? describePhase(current) : `${run.title}, at ${describePosition(run)}.`);
    }
    this.lastStatus = notable;
  }

  /** Prints a line that stays, where the bar was. The next `show` draws the bar below it. */
  printAbove(text: string): void {
    this.clear();
    printStatus(text);
  }

  clear(): void {
    if (this.drawnLines === 0) return;
    cursorTo(process.stderr, 0);
    moveCursor(process.stderr, 0, -this.drawnLines);
    clearScreenDown(process.stderr);
    this.drawnLines = 0;
  }

  /** Turns the terminal's line wrapping off while drawing, so that `clear` knows how many rows to erase. */
  private draw(lines: string[]): void {
    const width = Math.max(20, process.stderr.columns || 80) - 1;
    const rows = lines.flatMap((line) => line.match(new RegExp(`.{1,${width}}(?= |$)|.{${width}}`, 'gu')) ?? '');
    process.stderr.write('\x1b[?7l');
    printStatus(rows.map((row) => row.trimStart()).join('\n'));
    process.stderr.write('\x1b[?7h');
    this.drawnLines = rows.length;
  }
}
