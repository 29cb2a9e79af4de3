import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { fieldOf } from './jsonc-editor';
import { isOurServer, SERVER_NAME, SERVER_REMOVED, serverAdded, type McpServerEntry } from './mcp-server-entry';
import type { SettingsFile } from './settings-file';

const TABLE = 'mcp_servers';
const HEADER = /^\s*\[/;
const OUR_HEADER = new RegExp(`^\\s*\\[\\s*["']?${TABLE}["']?\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);
const NO_VALUE = /^\s*(?:#|$)/;
/** Codex gives a server only the variables that its entry names. */
const PASSED_VARIABLES = { env_vars: ['WAYMARK'] };

const read = (text: string) => parse(text, { integersAsBigInt: 'asNeeded' });

/** Our MCP server within Codex's TOML. No library keeps comments, so lines are edited and the result is checked. */
export class TomlSettings {
  constructor(private readonly file: SettingsFile) {
    try {
      read(this.text);
    } catch (error) {
      // The library's message quotes the lines nearby, which may hold a key.
      throw error instanceof TomlError ? file.invalidFileError(`is not valid TOML (line ${error.line})`) : error;
    }
  }

  private get text(): string {
    return this.file.text ?? '';
  }

  get(...path: string[]): unknown {
    return path.reduce<unknown>(fieldOf, read(this.text));
  }

  /** The user's own server of that name is left alone. An existing entry of ours keeps any options that they added. */
  addServer(server: McpServerEntry): void {
    const known = this.get(TABLE, SERVER_NAME);
    const current = isDeepStrictEqual({ command: fieldOf(known, 'command'), args: fieldOf(known, 'args') }, server);
    if (current || (known !== undefined && !isOurServer(known))) return;
    const rest = this.withoutServer();
    const table = stringify({
      [TABLE]: { [SERVER_NAME]: Object.assign({ ...server, ...PASSED_VARIABLES }, known, server) },
    });
    const added = `${rest === '' ? '' : '\n'}${table.trim()}${rest === '' || rest.endsWith('\n') ? '\n' : ''}`;
    const lines = rest.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added;
    this.replace(rest + lines, serverAdded(server));
  }

  removeServer(keepEmpty: readonly string[]): void {
    if (!isOurServer(this.get(TABLE, SERVER_NAME))) return;
    const rest = this.withoutServer();
    this.replace(rest, SERVER_REMOVED);
    this.file.edit(rest, keepEmpty);
  }

  emptyContainers(): string[] {
    return this.file.blankRecord();
  }

  /** Drops our tables with the blank line before each. Comments stay. */
  private withoutServer(): string {
    const kept: string[] = [];
    let ours = false;
    for (const line of this.text.split(/(?<=\n)/)) {
      if (HEADER.test(line)) ours = OUR_HEADER.test(line);
      if (OUR_HEADER.test(line) && kept.at(-1)?.trim() === '') kept.pop();
      if (!ours || NO_VALUE.test(line)) kept.push(line);
    }
    return this.text.endsWith('\n') ? kept.join('') : kept.join('').replace(/\r?\n$/, '');
  }

  /** Refuses an edit that changes anything but our server, as when the servers are written as one inline table. */
  private replace(text: string, detail: string): void {
    const othersIn = (toml: string) => {
      const { [TABLE]: servers, ...rest } = read(toml);
      return [rest, Object.entries(servers ?? {}).filter(([name]) => name !== SERVER_NAME)];
    };
    let safe = false;
    try {
      safe = text !== this.text && isDeepStrictEqual(othersIn(text), othersIn(this.text));
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
    }
    if (!safe) throw this.file.invalidFileError(`does not give each MCP server its own [${TABLE}.NAME] table`);
    this.file.text = text;
    this.file.details.push(detail);
  }
}
