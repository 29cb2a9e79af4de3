import { join } from 'node:path';
import { namesIn, readIfPresent } from '../../system/files';
import { TurnLog } from './turn-log';

/** The turn logs of every project in one home. */
export class TurnLogs {
  private readonly open = new Map<string, TurnLog>();

  constructor(private readonly folder: string) {}

  of(project: string): TurnLog {
    const log = this.open.get(project) ?? new TurnLog(this.fileOf(project));
    this.open.set(project, log);
    return log;
  }

  /** Any project may have been given a note of user scope. */
  purge(note: string): void {
    for (const project of namesIn(this.folder)) {
      if (readIfPresent(this.fileOf(project))?.includes(note)) this.of(project).purge(new Set([note]));
    }
  }

  private fileOf(project: string): string {
    return join(this.folder, project, 'turns.jsonl');
  }
}
