import type { HookEntry } from './json-settings';
import type { SettingsFile } from './settings-file';

const HEADER = '// Written by "waymark install", and removed by "waymark uninstall". Changes are overwritten.';

/** The file of ours that an agent loads in place of hooks. */
export class PluginFile {
  constructor(
    private readonly file: SettingsFile,
    private readonly events: readonly string[],
  ) {}

  /** The events that the file names, which are fewer if an earlier version wrote it. */
  hooks(): HookEntry[] {
    const names = (event: string) => this.isOurs() && this.file.text?.split(/['"]/).includes(event);
    return this.events.filter(names).map((event) => ({ event, path: [] }));
  }

  write(source: string): void {
    const { file } = this;
    if (file.text?.trim() && !this.isOurs()) throw file.invalidFileError('is a plugin that Waymark did not write');
    file.text = `${HEADER}\n${source}`;
    file.details.push(`Add a plugin for ${this.events.join(', ')}`);
  }

  removeHooks(): void {
    if (!this.isOurs()) return;
    this.file.text = undefined;
    this.file.details.push('Remove the plugin');
  }

  private isOurs(): boolean {
    return this.file.text?.startsWith(HEADER) ?? false;
  }
}
