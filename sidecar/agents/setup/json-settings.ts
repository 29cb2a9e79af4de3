import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { asObject, isJsonObject, isList } from '../../transcripts/json';
import { isOurHook, type WantedHook } from './hook-entries';
import { fieldOf, JsoncEditor } from './jsonc-editor';
import { isOurServer, SERVER_NAME, SERVER_REMOVED, serverAdded, type McpServerEntry } from './mcp-server-entry';
import type { SettingsFile } from './settings-file';

/** Where one of our hooks is. Some agents list their hooks directly, and others in groups. */
export interface HookEntry {
  event: string;
  path: JSONPath;
}

/** Our hooks and our MCP server, within an agent's JSON settings. */
export class JsonSettings {
  private readonly json: JsoncEditor;

  constructor(private readonly file: SettingsFile) {
    this.json = new JsoncEditor(file.text?.trim() ? file.text : '{}\n');
    const fault = this.json.syntaxError();
    if (fault) throw file.invalidFileError(`is not valid JSON (${fault})`);
    this.requireShape([], 'an object');
  }

  get(...path: JSONPath): unknown {
    return this.json.get(path);
  }

  hooks(): HookEntry[] {
    const within = (list: unknown, path: JSONPath): JSONPath[] =>
      (isList(list) ? list : []).flatMap((entry, index) => {
        if (isOurHook(entry)) return [[...path, index]];
        return within(fieldOf(entry, 'hooks'), [...path, index, 'hooks']);
      });
    const events = this.get('hooks');
    return Object.entries(isJsonObject(events) ? events : {}).flatMap(([event, list]) =>
      within(list, ['hooks', event]).map((path) => ({ event, path })),
    );
  }

  /** Appends each event's entry, since Codex identifies approved hooks by position. */
  addHooks(command: string, wanted: readonly WantedHook[]): void {
    this.requireShape(['hooks'], 'an object');
    const changed = wanted.filter(({ event, handler, entry }) => {
      const list = this.requireShape(['hooks', event], 'a list');
      const known = this.hooks().find((hook) => hook.event === event);
      if (!known) return this.put(['hooks', event, isList(list) ? list.length : 0], entry);
      // An existing hook of ours keeps the user's options, and one that runs a command goes on doing so.
      if (this.get(...known.path, 'command') !== undefined) return this.put([...known.path, 'command'], command);
      return handler.type === 'mcp_tool'
        ? this.put([...known.path, 'input'], handler.input)
        : this.put(known.path, handler);
    });
    const routes = { command, mcp_tool: `a call to the MCP server "${SERVER_NAME}"` };
    for (const [type, route] of Object.entries(routes)) {
      const events = changed.filter(({ handler }) => handler.type === type).map(({ event }) => event);
      if (events.length > 0) this.applyEdit(`Add hooks for ${events.join(', ')}: ${route}`);
    }
  }

  /** The values that a file of hooks must have. Those that it has already are kept. */
  addHeader(header: Readonly<Record<string, unknown>>): void {
    for (const [name, value] of Object.entries(header)) {
      if (this.get(name) === undefined && this.put([name], value)) this.applyEdit(`Add "${name}"`);
    }
  }

  /** Leaves what the user's own hooks need, and what was there before install. */
  removeHeader(names: readonly string[], keep: readonly string[]): void {
    if (Object.keys(asObject(this.get('hooks'))).some((event) => !keep.includes(`hooks.${event}`))) return;
    for (const name of names.filter((one) => this.get(one) !== undefined && !keep.includes(one))) {
      this.remove([name], keep);
      this.applyEdit(`Remove "${name}"`, keep);
    }
  }

  removeHooks(keepEmpty: readonly string[]): void {
    const events = new Set(this.hooks().map(({ event }) => event));
    for (let [hook] = this.hooks(); hook; [hook] = this.hooks()) {
      const group = hook.path.slice(0, -2);
      const siblings = this.json.get(hook.path.slice(0, -1));
      const alone = group.length > 2 && isList(siblings) && siblings.length === 1;
      this.remove(alone ? group : hook.path, keepEmpty);
    }
    if (events.size > 0) this.applyEdit(`Remove the hooks for ${[...events].join(', ')}`, keepEmpty);
  }

  /** The user's own server of that name is left alone. An existing entry of ours keeps any options that they added. */
  addServer(table: string, server: McpServerEntry, entry: object): void {
    this.requireShape([table], 'an object');
    const path = [table, SERVER_NAME];
    const known = this.json.get(path);
    if (known !== undefined && !isOurServer(known)) return;
    const fields = Object.entries(entry).filter(([name]) => name in server);
    const puts = known ? fields.map(([name, value]) => this.put([...path, name], value)) : [this.put(path, entry)];
    if (puts.includes(true)) this.applyEdit(serverAdded(server));
  }

  removeServer(table: string, keepEmpty: readonly string[]): void {
    if (!isOurServer(this.json.get([table, SERVER_NAME]))) return;
    this.remove([table, SERVER_NAME], keepEmpty);
    this.applyEdit(SERVER_REMOVED, keepEmpty);
  }

  /** The containers that install adds to and that already exist, empty. `''` stands for the whole file. */
  emptyContainers(table: string): string[] {
    if (this.file.text === undefined) return [];
    const events = this.get('hooks');
    const paths = [
      [],
      [table],
      ['hooks'],
      ...Object.keys(isJsonObject(events) ? events : {}).map((one) => ['hooks', one]),
    ];
    const empty = paths.filter((path) => this.json.isEmptyContainer(path)).map((path) => path.join('.'));
    return [...new Set([...empty, ...this.file.blankRecord()])];
  }

  /** Returns whether the value changed. */
  private put(path: JSONPath, value: unknown): boolean {
    if (isDeepStrictEqual(this.json.get(path), value)) return false;
    this.json.set(path, value);
    return true;
  }

  /** Also removes the parents that become empty, except those that were empty before install. */
  private remove(path: JSONPath, keepEmpty: readonly string[]): void {
    this.json.remove(path);
    for (let place = path.slice(0, -1); place.length > 0; place = place.slice(0, -1)) {
      if (!this.json.isEmptyContainer(place) || keepEmpty.includes(place.join('.'))) return;
      this.json.remove(place);
    }
  }

  /** Copies the edited text to the file. */
  private applyEdit(detail: string, keepEmpty: readonly string[] = []): void {
    const { json, file } = this;
    if (json.syntaxError()) throw file.invalidFileError('is laid out in a way that Waymark cannot edit safely');
    file.edit(json.text, keepEmpty);
    file.details.push(detail);
  }

  private requireShape(path: JSONPath, shape: 'an object' | 'a list'): unknown {
    const value = this.json.get(path);
    if (value === undefined || (shape === 'a list' ? isList(value) : isJsonObject(value))) return value;
    throw this.file.invalidFileError(
      path.length > 0 ? `has a "${path.join('.')}" that is not ${shape}` : `is not ${shape}`,
    );
  }
}
