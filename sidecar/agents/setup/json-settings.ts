import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { isFields, isList } from '../../transcripts/json';
import { callsLauncher } from '../launcher-scripts';
import { fieldOf, JsonText } from './json-text';
import { isOurServer, SERVER_NAME, type Server } from './server-entry';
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

  /** Goes last, since Codex knows the person's approved hooks by their positions. One that is there keeps its options. */
  addHook(event: string, command: string, entry: object): void {
    const known = this.hooks().find((hook) => hook.event === event);
    if (known) {
      this.put([...known.path, 'command'], command, `Update the ${event} hook: ${command}`);
      return;
    }
    this.requireShape(['hooks'], 'an object');
    const list = this.requireShape(['hooks', event], 'a list');
    this.put(['hooks', event, isList(list) ? list.length : 0], entry, `Add a ${event} hook: ${command}`);
  }

  removeHooks(hollow: readonly string[]): void {
    for (let [hook] = this.hooks(); hook; [hook] = this.hooks()) {
      const group = hook.path.slice(0, -2);
      const siblings = this.json.get(hook.path.slice(0, -1));
      const alone = group.length > 2 && isList(siblings) && siblings.length === 1;
      this.remove(alone ? group : hook.path, hollow, `Remove the ${hook.event} hook`);
    }
  }

  /** A server of that name that the person set up themselves is left as it is. */
  addServer(table: string, server: Server): void {
    this.requireShape([table], 'an object');
    const path = [table, SERVER_NAME];
    const detail = `the MCP server "${SERVER_NAME}": ${[server.command, ...server.args].join(' ')}`;
    if (this.json.get(path) === undefined) {
      this.put(path, server, `Add ${detail}`);
      return;
    }
    if (!isOurServer(this.json.get(path))) return;
    this.put([...path, 'command'], server.command, `Update ${detail}`);
    this.put([...path, 'args'], server.args, `Update ${detail}`);
  }

  removeServer(table: string, hollow: readonly string[]): void {
    const path = [table, SERVER_NAME];
    if (isOurServer(this.json.get(path))) this.remove(path, hollow, `Remove the MCP server "${SERVER_NAME}"`);
  }

  /** Those of the places that we add to which are there already, and empty. The file itself is `''`. */
  hollowPlaces(table: string): string[] {
    if (this.file.text === undefined) return [];
    const events = this.get('hooks');
    const paths = [[], [table], ['hooks'], ...Object.keys(isFields(events) ? events : {}).map((one) => ['hooks', one])];
    return paths.filter((path) => this.json.isHollow(path)).map((path) => path.join('.'));
  }

  private put(path: JSONPath, value: unknown, detail: string): void {
    if (isDeepStrictEqual(this.json.get(path), value)) return;
    this.json.set(path, value);
    this.changed(detail);
  }

  /** Also removes what that leaves empty, unless it was there and empty before we came. */
  private remove(path: JSONPath, hollow: readonly string[], detail: string): void {
    const spare = (place: JSONPath) => this.json.isHollow(place) && !hollow.includes(place.join('.'));
    this.json.remove(path);
    for (let depth = path.length - 1; depth > 0 && spare(path.slice(0, depth)); depth--) {
      this.json.remove(path.slice(0, depth));
    }
    this.changed(detail);
    if (spare([]) && this.json.text.trim() === '{}') this.file.text = undefined;
  }

  private changed(detail: string): void {
    if (this.json.fault()) throw this.file.unusable('is laid out in a way that Waymark cannot edit safely');
    this.file.text = this.json.text;
    if (!this.file.details.includes(detail)) this.file.details.push(detail);
  }

  private requireShape(path: JSONPath, shape: 'an object' | 'a list'): unknown {
    const value = this.json.get(path);
    if (value === undefined || (shape === 'a list' ? isList(value) : isFields(value))) return value;
    throw this.file.unusable(path.length > 0 ? `has a "${path.join('.')}" that is not ${shape}` : `is not ${shape}`);
  }
}
