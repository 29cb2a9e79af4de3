import { clearScreenDown, cursorTo, moveCursor } from 'node:readline';
import type { RunState } from '../../protocol/runs';
import { describePhase, describePosition, RUN_STATUS_NAMES } from '../../wording/format';
import { tell } from './action';
import { describeEntry, describeProgress } from './run-view';

/** Shows a run on standard error: a bar that is redrawn in a terminal, and plain lines in a log. */
export class Progress {
  private drawnLines = 0;
  private logged = 0;
  private lastNote = '';

  show(run: RunState): void {
    this.clear();
    for (const entry of run.log.slice(0, Math.max(0, run.concluded - this.logged)).reverse())
      tell(describeEntry(entry));
    const moved = run.concluded > this.logged;
    this.logged = run.concluded;
    if (process.stderr.isTTY) {
      if (run.active) this.draw(describeProgress(run));
      return;
    }
    if (moved) tell(describeProgress(run)[0] ?? '');
    const { current, status, active } = run;
    const note = current?.stalled ? 'stalled' : active && status !== 'running' ? status : '';
    if (note !== '' && note !== this.lastNote) {
      tell(current?.stalled ? describePhase(current) : `${RUN_STATUS_NAMES[status]}, at ${describePosition(run)}.`);
    }
    this.lastNote = note;
  }

  /** Says something above the bar. */
  say(text: string): void {
    this.clear();
    tell(text);
  }

  clear(): void {
    if (this.drawnLines === 0) return;
    cursorTo(process.stderr, 0);
    moveCursor(process.stderr, 0, -this.drawnLines);
    clearScreenDown(process.stderr);
    this.drawnLines = 0;
  }

  /** The terminal's own wrapping is off while we draw, so that each line is one row whatever its characters' widths. */
  private draw(lines: string[]): void {
    const width = Math.max(20, process.stderr.columns || 80) - 1;
    const rows = lines.flatMap((line) => line.match(new RegExp(`.{1,${width}}(?= |$)|.{${width}}`, 'gu')) ?? '');
    process.stderr.write('\x1b[?7l');
    tell(rows.map((row) => row.trimStart()).join('\n'));
    process.stderr.write('\x1b[?7h');
    this.drawnLines = rows.length;
  }
}
