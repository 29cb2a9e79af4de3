/** What can keep any agent from running Waymark's hooks, whatever its dialect. */
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { parse, type ParseError } from 'jsonc-parser';
import { ADAPTERS } from '../../adapters';
import type { Obstacle, SettingsView } from '../../adapters/settings-dialect';
import { SOURCE_NAMES } from '../../protocol/kinds';
import { decodeText } from '../../text/decode';
import { callsLauncher, launcherCall, launcherPath } from '../launcher-scripts';

const BYTE_ORDER_MARKS = [0xef, 0xfe, 0xff];

export function commonObstacles(home: string, settings: SettingsView): Obstacle[] {
  return settings.ours.length > 0 ? [...unparsed(settings), ...otherLauncher(home, settings)] : [];
}

/** Install edits more forms of JSON than some agents read. */
function unparsed({ files }: SettingsView): Obstacle[] {
  const { strictJson } = ADAPTERS[files.agent].settings;
  if (!strictJson) return [];
  const bytes = readFileSync(files.hooks);
  const text = decodeText(bytes, files.hooks);
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: !strictJson.comments });
  const faults = errors.slice(0, 1).map(({ offset }) => {
    const isComment = text[offset] === '/';
    const at = isComment ? offset : text.lastIndexOf(',', offset);
    return `the ${isComment ? 'comment' : 'trailing comma'} on line ${text.slice(0, at).split('\n').length}. Remove it`;
  });
  if (!strictJson.byteOrderMark && BYTE_ORDER_MARKS.includes(bytes[0] ?? 0))
    faults.push('its encoding. Save it as UTF-8 without a byte-order mark');
  return faults.map((fault) => ({
    message: `${SOURCE_NAMES[files.agent]} will not load ${files.hooks}, because of ${fault}.`,
    stopsTools: files.mcp === files.hooks,
  }));
}

/** Settings that were copied from another machine, or written for another home, call a launcher that is not ours. */
function otherLauncher(home: string, { files, ours, inHooks }: SettingsView): Obstacle[] {
  const launcher = launcherPath(home, process.platform);
  // A plugin calls it with no shell, by a path that may take a detour.
  const spellings = [launcher, ...launcherCall(home, 'hook', process.platform).args.filter(callsLauncher)];
  const bare = (command: string) =>
    command
      .replace(/['"]/g, '')
      .replace(/(?<=^|\s)(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => homedir().replace(/['"]/g, ''))
      .replace(/[\\/]/g, '')
      .toLowerCase();
  const plugin = 'source' in ADAPTERS[files.agent].settings.hooks && readFileSync(files.hooks, 'utf8');
  const events = ours.flatMap(({ event, path }) => {
    const command = plugin || inHooks(...path, 'command');
    return typeof command === 'string' && !spellings.some((one) => bare(command).includes(bare(one))) ? event : [];
  });
  if (events.length === 0) return [];
  const message = `The hooks in ${files.hooks} call another launcher than this Waymark's, ${launcher}.`;
  return [{ message, events, fix: { action: 'connect-agent', agent: files.agent } }];
}
