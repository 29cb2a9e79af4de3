import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder, namesIn, writeDurably } from '../../system/files';
import { sha256 } from '../../system/ids';
import { readJson } from '../../system/json';
import { scrubTranscript } from '../../transcripts/scrub-messages';
import type { Transcript } from '../../transcripts/transcript';
import { checksumOf } from '../../conversations/conversation-text';
import type { ChatTurn } from './turn-transcript';

/** What is stored of a turn if it gets no further. `conversation` is a key in the project's catalogue. */
export interface OpenTurn {
  project: string;
  conversation: string;
  transcript: Transcript;
}

const ChecksummedJson = z.object({ digest: z.string(), json: z.string() });

/**
 * A file for each turn that has not ended, replaced as its reply grows. The reply joins the conversation only once it
 * is closed, so the walker never marks half a message.
 */
export class OpenTurnFiles {
  private readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, 'replies');
  }

  nameOf({ conversation, turn }: ChatTurn): string {
    return `${sha256(JSON.stringify([conversation, turn])).slice(0, 32)}.json`;
  }

  names(): string[] {
    return namesIn(this.folder);
  }

  write(name: string, turn: OpenTurn): void {
    makePrivateFolder(this.folder);
    const json = JSON.stringify(turn);
    writeDurably(join(this.folder, name), JSON.stringify({ digest: checksumOf(json), json }));
  }

  /** Undefined for a file that is gone or damaged, and for one that a crash left half written. */
  read(name: string): OpenTurn | undefined {
    const file = name.endsWith('.json') ? readJson(join(this.folder, name), ChecksummedJson) : undefined;
    if (!file || file.digest !== checksumOf(file.json)) return undefined;
    const turn = JSON.parse(file.json) as OpenTurn;
    // An earlier release may have left it.
    return { ...turn, transcript: scrubTranscript(turn.transcript) };
  }

  remove(name: string): void {
    rmSync(join(this.folder, name), { force: true });
  }
}
