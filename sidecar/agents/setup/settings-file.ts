import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { FileChange } from '../../protocol/agents';
import { WaymarkError } from '../../protocol/errors';
import { ifPresent, makePrivateFolder, readIfPresent, statIfPresent, writeDurably } from '../../system/files';

const BYTE_ORDER_MARK = '\ufeff';

/** One of an agent's files, edited in memory. Nothing reaches the disk before `save`. */
export class SettingsFile {
  /** Undefined for a file that does not exist, or is to be deleted. */
  text: string | undefined;
  readonly details: string[] = [];
  private readonly original: string | undefined;
  private readonly mark: string;

  constructor(readonly path: string) {
    if (statIfPresent(path)?.isFile() === false) throw this.unusable('is not a file');
    const bytes = readIfPresent(path);
    if (bytes && (!isUtf8(bytes) || bytes.includes(0))) throw this.unusable('is not UTF-8 text');
    const text = bytes?.toString();
    this.mark = text?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    this.text = this.original = text?.slice(this.mark.length);
  }

  unusable(fault: string): WaymarkError {
    return new WaymarkError('bad-input', `${this.path} ${fault}. Nothing was changed. Mend it, then try again.`);
  }

  change(): FileChange | undefined {
    const { path, text, original, details } = this;
    if (text === original) return undefined;
    return { path, action: original === undefined ? 'create' : text === undefined ? 'delete' : 'edit', details };
  }

  /** Throws if `save` would be refused. A file that the person made read-only is not replaced behind their back. */
  requireWritable(): void {
    let folder = dirname(this.target());
    while (!fs.existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
    fs.accessSync(folder, fs.constants.W_OK);
    ifPresent(() => fs.accessSync(this.path, fs.constants.W_OK));
  }

  /** Keeps the file's mode, and a link to it stays a link. */
  save(): void {
    const target = this.target();
    if (this.text === undefined) {
      fs.rmSync(target, { force: true });
      return;
    }
    const mode = ifPresent(() => fs.statSync(target).mode);
    makePrivateFolder(dirname(target));
    writeDurably(target, this.mark + this.text, `${target}.waymark-draft`);
    if (mode !== undefined) fs.chmodSync(target, mode);
  }

  private target(): string {
    const { path } = this;
    if (!ifPresent(() => fs.lstatSync(path))?.isSymbolicLink()) return path;
    return ifPresent(() => fs.realpathSync(path)) ?? resolve(dirname(path), fs.readlinkSync(path));
  }
}
