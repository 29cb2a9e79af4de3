import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { isFields, isList } from '../../transcripts/json';
import { callsLauncher } from '../launcher-scripts';
import { fieldOf, JsonText } from './json-text';
import { isOurServer, SERVER_NAME, SERVER_REMOVED, serverAdded, type Server } from './server-entry';
import type { SettingsFile } from './settings-file';

/** Where one of our hooks is. Copilot lists its hooks directly, and the others in groups. */
export interface HookEntry {
  event: string;
  path: JSONPath;
}

/** Our hooks and our MCP server, within an agent's JSON settings. */
export class JsonSettings {
  private readonly json: JsonText;

  constructor(private readonly file: SettingsFile) {
    this.json = new JsonText(file.text?.trim() ? file.text : '{}\n');
    const fault = this.json.fault();
    if (fault) throw file.unusable(`is not valid JSON (${fault})`);
    this.requireShape([], 'an object');
  }

  get(...path: JSONPath): unknown {
    return this.json.get(path);
  }

  hooks(): HookEntry[] {
    const within = (list: unknown, path: JSONPath): JSONPath[] =>
      (isList(list) ? list : []).flatMap((entry, index) => {
        const command = fieldOf(entry, 'command');
        if (typeof command === 'string' && callsLauncher(command) && / hook [\w-]+$/.test(command))
          return [[...path, index]];
        return within(fieldOf(entry, 'hooks'), [...path, index, 'hooks']);
      });
    const events = this.get('hooks');
    return Object.entries(isFields(events) ? events : {}).flatMap(([event, list]) =>
      within(list, ['hooks', event]).map((path) => ({ event, path })),
    );
  }

  /**
   * Takes each event's entry. It goes last, since Codex knows the person's approved hooks by their positions. One that
   * is there already keeps its options.
   */
  addHooks(command: string, entries: [event: string, entry: object][]): void {
    this.requireShape(['hooks'], 'an object');
    const changed = entries.flatMap(([event, entry]) => {
      const list = this.requireShape(['hooks', event], 'a list');
      const known = this.hooks().find((hook) => hook.event === event);
      const path = known ? [...known.path, 'command'] : ['hooks', event, isList(list) ? list.length : 0];
      return this.put(path, known ? command : entry) ? event : [];
    });
    if (changed.length > 0) this.changed(`Add hooks for ${changed.join(', ')}: ${command}`);
  }

  removeHooks(hollow: readonly string[]): void {
    const events = new Set(this.hooks().map(({ event }) => event));
    for (let [hook] = this.hooks(); hook; [hook] = this.hooks()) {
      const group = hook.path.slice(0, -2);
      const siblings = this.json.get(hook.path.slice(0, -1));
      const alone = group.length > 2 && isList(siblings) && siblings.length === 1;
      this.remove(alone ? group : hook.path, hollow);
    }
    if (events.size > 0) this.changed(`Remove the hooks for ${[...events].join(', ')}`, hollow);
  }

  /** A server of that name that the person set up themselves is left as it is, and ours keeps their options. */
  addServer(table: string, server: Server): void {
    this.requireShape([table], 'an object');
    const path = [table, SERVER_NAME];
    const known = this.json.get(path);
    if (known !== undefined && !isOurServer(known)) return;
    const puts = known
      ? [this.put([...path, 'command'], server.command), this.put([...path, 'args'], server.args)]
      : [this.put(path, server)];
    if (puts.includes(true)) this.changed(serverAdded(server));
  }

  removeServer(table: string, hollow: readonly string[]): void {
    if (!isOurServer(this.json.get([table, SERVER_NAME]))) return;
    this.remove([table, SERVER_NAME], hollow);
    this.changed(SERVER_REMOVED, hollow);
  }

  /** Those of the places that we add to which are there already, and empty. The file itself is `''`. */
  hollowPlaces(table: string): string[] {
    if (this.file.text === undefined) return [];
    const events = this.get('hooks');
    const paths = [[], [table], ['hooks'], ...Object.keys(isFields(events) ? events : {}).map((one) => ['hooks', one])];
    return paths.filter((path) => this.json.isHollow(path)).map((path) => path.join('.'));
  }

  /** Gives whether that changed anything. */
  private put(path: JSONPath, value: unknown): boolean {
    if (isDeepStrictEqual(this.json.get(path), value)) return false;
    this.json.set(path, value);
    return true;
  }

  /** Also removes what that leaves empty, unless it was there and empty before we came. */
  private remove(path: JSONPath, hollow: readonly string[]): void {
    this.json.remove(path);
    for (let place = path.slice(0, -1); place.length > 0; place = place.slice(0, -1)) {
      if (!this.json.isHollow(place) || hollow.includes(place.join('.'))) return;
      this.json.remove(place);
    }
  }

  /** Hands the text to the file, which goes if nothing is left of it and it was not there before we came. */
  private changed(detail: string, hollow: readonly string[] = []): void {
    const { json, file } = this;
    if (json.fault()) throw file.unusable('is laid out in a way that Waymark cannot edit safely');
    file.text = json.text.trim() === '{}' && !hollow.includes('') ? undefined : json.text;
    file.details.push(detail);
  }

  private requireShape(path: JSONPath, shape: 'an object' | 'a list'): unknown {
    const value = this.json.get(path);
    if (value === undefined || (shape === 'a list' ? isList(value) : isFields(value))) return value;
    throw this.file.unusable(path.length > 0 ? `has a "${path.join('.')}" that is not ${shape}` : `is not ${shape}`);
  }
}
