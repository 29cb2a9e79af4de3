import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { WaymarkError } from '../protocol/errors';
import { readIfPresent, writeDurably } from '../system/files';
import { parseJson } from '../system/json';

/** A saved connection to a space. Each setup makes a new `id`, which has every store compared with the server again. */
const Link = z.object({ id: z.string(), url: z.string(), schema: z.string(), salt: z.string(), key: z.string() });
export type ServerLink = z.infer<typeof Link>;

const TeamLink = Link.extend({ space: z.string(), author: z.string() });
export type TeamLink = z.infer<typeof TeamLink>;

const SavedLinks = z.object({ personal: Link.optional(), teams: z.record(z.string(), TeamLink) });
type SavedLinks = z.infer<typeof SavedLinks>;

/**
 * Reads and writes `sync-keys.json`, the only place that holds connection strings and encryption keys. Only its owner
 * can read it. They stay out of the machine store, whose journal and snapshots keep old values.
 */
export class LinkFile {
  private readonly file: string;

  constructor(home: string) {
    this.file = join(home, 'sync-keys.json');
  }

  personal(): ServerLink | undefined {
    return this.read().personal;
  }

  /** Keyed by project id. */
  teams(): Record<string, TeamLink> {
    return this.read().teams;
  }

  setPersonal(personal: ServerLink): void {
    writeDurably(this.file, JSON.stringify({ ...this.read(), personal }));
  }

  setTeam(project: string, link: TeamLink | undefined): void {
    const all = this.read();
    writeDurably(this.file, JSON.stringify({ ...all, teams: { ...all.teams, [project]: link } }));
  }

  clear(): void {
    rmSync(this.file, { force: true });
  }

  private read(): SavedLinks {
    const links = parseJson(readIfPresent(this.file)?.toString() ?? '{"teams":{}}', SavedLinks);
    if (links) return links;
    throw new WaymarkError('file-error', `${this.file} is damaged. Delete it, then set up sync again.`, {
      action: 'set-up-sync',
    });
  }
}
