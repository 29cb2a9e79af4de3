import { posix } from 'node:path';
import type { ToolCall } from '../../transcripts/transcript';
import { commandSteps } from './shell-commands';
import { posixForm, withSlashedPaths } from '../../text/windows-forms';

const SCRATCH =
  /^(?:\/private)?\/(?:tmp|var\/folders)\/|[\\/]AppData[\\/]Local[\\/]Temp[\\/]|(?:^|[\\/])\.(?:claude|codex|copilot|cursor|gemini|opencode|local[\\/]share[\\/]opencode)[\\/](?:plans|projects|session-state|tmp)[\\/]/;
const TEST_FILE = /(?:^|[\\/])(?:tests?|specs?|__tests__)[\\/]|(?:^|[\\/._-])(?:test|spec)s?[._-]/i;
const NOT_CODE = /\.(?:mdx?|rst|txt|lock|log|patch|diff|json)$/i;
const EDITS_IN_PLACE = /edit|patch|replace|insert/i;
const MENTIONED_PATH = /`@?((?:[\w.@-]+\/)*[\w-][\w.-]*\.[a-z][a-z0-9]{0,4})(?::[\d-]+)?`/g;
const SOURCE_EXTENSION =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|[ch]p{0,2}|php|swift|sh|psm?1|sql|s?css|html|vue|md|json|ya?ml|toml|xml)$/;
const RESTORING = /^git (?:restore(?!.*--staged)|checkout (?:HEAD )?(?:--|\.$)|reset --hard)/;
const REVERTING = /^git (?:revert(?! --(?:abort|quit))|reset --hard (?:HEAD|@)[~^])/;

/** An agent's plan or a temporary file, which is no part of the project. */
export const isScratchFile = (file: string) => SCRATCH.test(file);

export const revertsCommit = ({ command = '', ok }: ToolCall) =>
  ok !== false && commandSteps(command).some((step) => REVERTING.test(step));

export const commits = ({ command = '', ok }: ToolCall) =>
  ok !== false && commandSteps(command).some((step) => step.startsWith('git commit'));

export interface FileChanges {
  /** The files whose changes were kept, the most telling first. */
  kept: string[];
  /** The files whose changes git threw away. */
  undone: string[];
  /** Those of `kept` that are new tests, documents or data beside an edit to the code, such as a script to reproduce a bug. */
  incidental: string[];
}

/** Replays the calls of a piece of work. A file that it wrote and then deleted is left out. */
export function changedFiles(calls: readonly ToolCall[], account: string): FileChanges {
  const files = new Map<string, { inPlace: boolean; committed: boolean; undone: boolean }>();
  for (const call of calls) {
    for (const file of call.wrote ? (call.paths ?? []) : []) {
      const inPlace = files.get(file)?.inPlace ?? EDITS_IN_PLACE.test(call.name);
      if (!isScratchFile(file)) files.set(file, { inPlace, committed: false, undone: false });
    }
    for (const step of call.ok === false || call.declined ? [] : commandSteps(call.command ?? '').map(posixForm)) {
      const targets = step.split(' ').map((word) => word.replace(/^['"]|['"]$/g, ''));
      const whole = targets.includes('.') || targets.includes('--hard');
      for (const [file, state] of files) {
        const named = targets.some((target) => `/${target}`.endsWith(`/${file}`) || file.endsWith(`/${target}`));
        if (step.startsWith('rm ') && named) files.delete(file);
        else if (step.startsWith('git commit')) state.committed = true;
        else if (state.committed ? REVERTING.test(step) : RESTORING.test(step) && (whole || named)) state.undone = true;
      }
    }
  }
  const weight = (file: string) =>
    3 * Number(files.get(file)?.inPlace) +
    Number(account.includes(posix.basename(file))) -
    2 * Number(isSupporting(file));
  const ranked = [...files.keys()].sort((a, b) => weight(b) - weight(a));
  const kept = ranked.filter((file) => !files.get(file)?.undone);
  const incidental = kept.some((file) => !isSupporting(file))
    ? kept.filter((file) => isSupporting(file) && !files.get(file)?.inPlace)
    : [];
  return { kept, incidental, undone: ranked.filter((file) => !kept.includes(file)) };
}

/** A test, a document or data, which is seldom what the work was about. */
export const isSupporting = (file: string) => TEST_FILE.test(file) || NOT_CODE.test(file);

/** The files that a text names in backticks, for a transcript that records no tool calls. */
export function mentionedFiles(text: string): string[] {
  const paths = Array.from(withSlashedPaths(text).matchAll(MENTIONED_PATH), ([, path = '']) => path);
  return [...new Set(paths.filter((path) => SOURCE_EXTENSION.test(path)))];
}
