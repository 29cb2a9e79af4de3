import { readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { failureOf, WaymarkError } from '../protocol/errors';
import {
  instructionNameProblem,
  GLOBAL_INSTRUCTION,
  type Instruction,
  type InstructionMode,
} from '../protocol/instructions';
import { formatCount } from '../wording/format';
import { ifPresent, makePrivateFolder, namesIn, writeDurably } from '../system/files';
import { compareText } from '../text/compare';
import { decodeText } from '../text/decode';
import { parseFrontMatter } from '../text/front-matter';
import { frontMatterWithMode, hasUnparsedMode, modeIn } from './mode';
import { sectionBytes } from './render';

/** The largest instruction that fits, with its frame, in every hooked agent's output limit. */
const MAX_BYTES = 8000;
const MAX_FILE_BYTES = 1024 * 1024;

const normalizeName = (name: string) => name.normalize('NFC').toLowerCase();
const isGlobal = (name: string) => normalizeName(name) === GLOBAL_INSTRUCTION;

/** The Markdown files of one project's instructions and the global one. Nothing is cached. */
export class InstructionFiles {
  /** `project` is empty in a folder with no project, which has only the global instruction. */
  constructor(
    private readonly home: string,
    private readonly project: string,
  ) {}

  /** The global one first, then by name. */
  list(): Instruction[] {
    const files = this.project === '' ? [] : namesIn(this.folder());
    const own = files
      .filter((file) => /^[^.].*\.md$/is.test(file))
      .sort(compareText)
      .flatMap((file) => {
        const instruction = readInstruction(file.slice(0, -3), join(this.folder(), file));
        if (!instruction || !isGlobal(instruction.name)) return instruction ?? [];
        return { ...instruction, problem: 'Its name belongs to the global instruction. Rename the file.' };
      });
    const global = readInstruction(GLOBAL_INSTRUCTION, this.pathOf(GLOBAL_INSTRUCTION));
    return global ? [{ ...global, mode: 'automatic' }, ...own] : own;
  }

  /** The instructions to send: every automatic one, and the manual ones named in `manual`. */
  active(manual: readonly string[] = []): Instruction[] {
    const requested = new Set(manual.map(normalizeName));
    return this.list().filter(
      ({ name, mode, text, problem }) =>
        text !== '' && !problem && (mode === 'automatic' || requested.has(normalizeName(name))),
    );
  }

  /** Creates or updates an instruction. `text` may include front matter. */
  set(name: string, { text, mode }: { text?: string; mode?: InstructionMode }): Instruction {
    const old = this.find(name);
    const fault = old ? undefined : instructionNameProblem(name);
    if (fault) throw new WaymarkError('bad-usage', fault);
    if (isGlobal(name) && mode === 'manual')
      throw new WaymarkError('bad-usage', 'The global instruction is always automatic. Give this one another name.');
    if (old && text === undefined && mode === undefined) return old;

    const path = old?.path ?? this.pathOf(name);
    const { fields, source, body } = parseFrontMatter(text ?? (old ? decodeText(readFileSync(path), path) : ''));
    const declared = modeIn(fields);
    const wanted = mode ?? (declared === 'unknown' ? undefined : declared) ?? old?.mode ?? 'automatic';
    const problem = text === undefined ? undefined : textProblem({ name, text: body });
    if (problem) throw new WaymarkError('bad-input', `The instruction was not saved. ${problem}`);
    const opening = isGlobal(name) ? '' : frontMatterWithMode(source, wanted);
    makePrivateFolder(dirname(path));
    // Write through a symbolic link, so that it stays a link.
    writeDurably(ifPresent(() => realpathSync(path)) ?? path, opening + (body && `${body}\n`));
    return this.require(name);
  }

  remove(name: string): Instruction {
    const instruction = this.require(name);
    rmSync(instruction.path);
    return instruction;
  }

  private find(name: string): Instruction | undefined {
    const all = this.list();
    return all.find((one) => one.name === name) ?? all.find((one) => normalizeName(one.name) === normalizeName(name));
  }

  private require(name: string): Instruction {
    const instruction = this.find(name);
    if (instruction) return instruction;
    throw new WaymarkError('not-found', `There is no instruction "${name}".`, { action: 'list-instructions' });
  }

  private folder(): string {
    return join(this.home, 'instructions', this.project);
  }

  private pathOf(name: string): string {
    return isGlobal(name) ? join(this.home, 'instructions', 'global.md') : join(this.folder(), `${name}.md`);
  }
}

/** An unusable file is returned with its `problem` and never throws, so the other instructions are still sent. */
function readInstruction(name: string, path: string): Instruction | undefined {
  // Where the mode cannot be read it counts as manual, so that replacing the text cannot make a manual one automatic.
  const unusable = (problem: string): Instruction => ({ name, mode: 'manual', path, text: '', problem });
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return undefined;
    if (stat.size > MAX_FILE_BYTES) return unusable(tooLarge(stat.size));
    const { fields, body: text } = parseFrontMatter(decodeText(readFileSync(path), 'It'));
    const mode = modeIn(fields) ?? 'automatic';
    if (mode === 'unknown') return { ...unusable('Its mode is unknown. Write "automatic" or "manual".'), text };
    return { name, mode, path, text, problem: textProblem({ name, text }) };
  } catch (error) {
    return unusable(failureOf(error).message);
  }
}

function textProblem(instruction: Pick<Instruction, 'name' | 'text'>): string | undefined {
  if (instruction.text.includes('\0')) return 'It is not plain text. Save it as UTF-8.';
  if (hasUnparsedMode(instruction.text))
    return 'Its front matter cannot be read. Put only "key: value" lines between two lines of "---".';
  const bytes = sectionBytes(instruction);
  return bytes > MAX_BYTES ? tooLarge(bytes) : undefined;
}

function tooLarge(bytes: number): string {
  return `It takes ${formatCount(bytes)} bytes, and agents accept ${formatCount(MAX_BYTES)}. Shorten it, or split it in two.`;
}
