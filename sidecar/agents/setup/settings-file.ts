import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { SettingsFileChange } from '../../protocol/agents';
import { WaymarkError } from '../../protocol/errors';
import { ifPresent, makePrivateFolder, readIfPresent, statIfPresent, writeDurably } from '../../system/files';
import { decodeText } from '../../text/decode';

const BYTE_ORDER_MARK = '\ufeff';
const plainUtf8 = (text: string): Buffer => Buffer.from(text);

/** The forms that `decodeText` reads. A file is saved in the one that it came in, so only the edit changes its bytes. */
const ENCODERS: (typeof plainUtf8)[] = [
  plainUtf8,
  (text) => Buffer.from(BYTE_ORDER_MARK + text),
  (text) => Buffer.from(BYTE_ORDER_MARK + text, 'utf16le'),
  (text) => Buffer.from(BYTE_ORDER_MARK + text, 'utf16le').swap16(),
];

/** A file with no setting and no comment in it. */
const BLANK = /^\s*(?:\{\s*\}\s*)?$/;
/** Among the empty containers that install records, this is followed by the text of a blank file. */
const BLANK_TEXT = 'text:';

/** One of an agent's files, edited in memory. Nothing reaches the disk before `save`. */
export class SettingsFile {
  /** Undefined for a file that does not exist, or is to be deleted. */
  text: string | undefined;
  readonly details: string[] = [];
  private readonly original: string | undefined;
  private readonly encode: typeof plainUtf8;

  constructor(readonly path: string) {
    if (statIfPresent(path)?.isFile() === false) throw this.invalidFileError('is not a file');
    const bytes = readIfPresent(path);
    const text = bytes && decodeText(bytes, path);
    if (text?.includes('\0')) throw this.invalidFileError('is not UTF-8 text');
    this.encode = ENCODERS.find((encode) => bytes?.equals(encode(text ?? ''))) ?? plainUtf8;
    this.text = this.original = text;
  }

  invalidFileError(fault: string): WaymarkError {
    return new WaymarkError('bad-input', `${this.path} ${fault}. Nothing was changed. Correct it, then try again.`);
  }

  /** What install records of a file that exists and is blank: `''`, which stands for the whole file, and its text. */
  blankRecord(): string[] {
    return this.text !== undefined && BLANK.test(this.text) ? ['', BLANK_TEXT + this.text] : [];
  }

  /** Takes an edited text. A file that is left blank goes back to what install found: its own bytes, or no file. */
  edit(text: string, keepEmpty: readonly string[] = []): void {
    const found = keepEmpty.find((entry) => entry.startsWith(BLANK_TEXT))?.slice(BLANK_TEXT.length);
    if (!BLANK.test(text)) this.text = text;
    else this.text = keepEmpty.includes('') ? (found ?? text) : undefined;
  }

  change(): SettingsFileChange | undefined {
    const { path, text, original, details } = this;
    if (text === original) return undefined;
    return { path, action: original === undefined ? 'create' : text === undefined ? 'delete' : 'edit', details };
  }

  /**
   * Throws if the file or its folder is read-only. `save` renames over the file, which would otherwise bypass its mode.
   */
  requireWritable(): void {
    let folder = dirname(this.target());
    while (!fs.existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
    fs.accessSync(folder, fs.constants.W_OK);
    ifPresent(() => fs.accessSync(this.path, fs.constants.W_OK));
  }

  /** Keeps the file's mode and encoding, and writes through a symbolic link. */
  save(): void {
    const target = this.target();
    if (this.text === undefined) {
      fs.rmSync(target, { force: true });
      return;
    }
    const mode = ifPresent(() => fs.statSync(target).mode);
    makePrivateFolder(dirname(target));
    writeDurably(target, this.encode(this.text), `${target}.waymark-draft`);
    if (mode !== undefined) fs.chmodSync(target, mode);
  }

  private target(): string {
    const { path } = this;
    if (!ifPresent(() => fs.lstatSync(path))?.isSymbolicLink()) return path;
    return ifPresent(() => fs.realpathSync(path)) ?? resolve(dirname(path), fs.readlinkSync(path));
  }
}
