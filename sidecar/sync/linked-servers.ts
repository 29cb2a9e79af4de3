import { applySettingChange, type SettingChange } from '../core/config-commands';
import type { Core } from '../core/core';
import { projectOf } from '../memory/memories';
import type { Memory } from '../memory/memory';
import { cleanName } from '../notes/note-text';
import type { Place } from '../projects/places';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { CheckedParams } from '../protocol/methods';
import type { Erase, SetupChoices } from '../protocol/sync';
import type { TableChange } from '../store/changes';
import { newId } from '../system/ids';
import { SyncSwitches } from './sync-switches';
import { LinkFile, type TeamLink } from './link-file';
import { SyncStates } from './sync-states';
import { PersonalSync } from './personal/personal-sync';
import { storeAddress } from './personal/store-sync';
import { Uploads } from './uploads';
import { openOrCreateSpace, eraseSpace } from './remote/space';
import { TeamSync } from './team/team-sync';
import { eraseTeammateNotes } from './team/teammate-notes';

/**
 * The servers that this machine is linked to: the user's own, and a team's for each project that joined one. Under
 * Local only there are none.
 */
export class LinkedServers {
  readonly syncSwitches: SyncSwitches;
  readonly states: SyncStates;
  readonly uploads: Uploads;
  personal?: PersonalSync;
  /** Keyed by project id. */
  readonly teams = new Map<string, TeamSync>();
  /** Set when the file of links cannot be read. */
  linkFailure?: Failure;
  private readonly linkFile: LinkFile;
  private hasNewPrivateMarks = false;
  private pendingChange: Promise<unknown> = Promise.resolve();

  constructor(private readonly core: Core) {
    this.syncSwitches = new SyncSwitches(core.machine, core.settings);
    this.states = new SyncStates(core.machine);
    this.uploads = new Uploads(core.machine);
    this.linkFile = new LinkFile(core.home);
    this.start();
    core.memories.onChange((memory, changes) => this.onCommit(memory, changes));
    core.machine.onCommit((changes) => {
      if (changes.some(({ table }) => table === 'projects'))
        for (const { scheduler } of this.all()) scheduler.syncSoon();
      if (changes.some(({ table }) => table === 'private_conversations')) this.hasNewPrivateMarks = true;
    });
  }

  /** Copies new private marks into every uploaded store, since a conversation may be backed up under any project. */
  async applyPrivacy(): Promise<void> {
    if (!this.hasNewPrivateMarks) return;
    this.hasNewPrivateMarks = false;
    await this.inUploadedStores((memory) => this.core.privacy.applyTo(memory));
  }

  all(): (PersonalSync | TeamSync)[] {
    return [...(this.personal ? [this.personal] : []), ...this.teams.values()];
  }

  requirePersonal(): PersonalSync {
    this.syncSwitches.requireNotLocalOnly();
    if (this.personal) return this.personal;
    if (this.linkFailure) throw new WaymarkError(this.linkFailure.code, this.linkFailure.message, this.linkFailure.fix);
    throw new WaymarkError('not-found', 'No sync server is set up.', { action: 'set-up-sync' });
  }

  requireTeam(project: string): TeamSync {
    this.syncSwitches.requireNotLocalOnly();
    const team = this.teams.get(project);
    if (team) return team;
    throw new WaymarkError('not-found', 'This project is in no team.', { action: 'join-team' });
  }

  /** Turns Local only off once the server has answered. Returns true if the space was created. */
  setUp(
    server: { url: string; schema: string; passphrase: string },
    { memory, backup }: SetupChoices,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { settings } = this.core;
    return this.reconfigure(async () => {
      if (this.syncSwitches.localOnly) this.linkFile.clear();
      const first = !this.linkFile.personal();
      const { access, created } = await openOrCreateSpace(server, signal);
      const link = { ...access, id: newId() };
      this.linkFile.setPersonal(link);
      this.uploads.relink(link);
      this.states.clear();
      settings.set('sync.localOnly', false);
      if (memory !== undefined || first) settings.set('sync.memory', memory ?? true);
      if (backup !== undefined) settings.set('sync.backup', backup);
      await this.inUploadedStores((memory) => this.uploads.resendErasures(memory, link));
      return created;
    });
  }

  /** Returns to Local only, and forgets every connection string and key. If erasing fails, the links stay. */
  leave(erase: Erase, here: Place | undefined, signal: AbortSignal): Promise<void> {
    return this.reconfigure(async (personal) => {
      // Block new shares: one made during the removal would stay on the server.
      const teams = new Map(this.teams);
      this.teams.clear();
      if (erase !== 'none') {
        if (!personal && teams.size === 0) {
          throw new WaymarkError(
            'local-only',
            'This machine is linked to no server, so it can erase nothing. To erase uploads that you left, link to it first.',
            { action: 'set-up-sync', withoutMemory: true },
          );
        }
        await explainEraseFailure(async () => {
          for (const [project, team] of teams)
            if (erase === 'all' || project === here?.project) await team.unshareAll(signal);
          if (personal && erase === 'all') {
            await eraseSpace(personal.link, signal);
            this.uploads.drop(personal.link);
          } else if (here) await personal?.eraseProject(here, signal);
        });
      }
      this.core.settings.unset('sync.localOnly');
      await this.unlink(teams);
    });
  }

  /** Returns true if the team's space was created. */
  joinTeam(project: string, given: Omit<CheckedParams<'team/join'>, 'target'>, signal: AbortSignal): Promise<boolean> {
    const { url, space, passphrase } = given;
    const author = cleanName(given.author);
    return this.reconfigure(async (_personal, teams) => {
      this.syncSwitches.requireNotLocalOnly();
      const joined = teams.get(project)?.link;
      if (joined && joined.space !== space)
        throw new WaymarkError('forbidden', `This project is in the team ${joined.space}.`, { action: 'leave-team' });
      const { access, created } = await openOrCreateSpace({ url, schema: `waymark_team_${space}`, passphrase }, signal);
      // Notes that were shared with one space must never be sent to another.
      if (joined?.salt !== access.salt) await this.dropTeamNotes(project, joined);
      const link = { ...access, id: newId(), space, author };
      this.linkFile.setTeam(project, link);
      this.uploads.rejoinTeam(project, link);
      return created;
    });
  }

  leaveTeam(project: string, erase: boolean, signal: AbortSignal): Promise<void> {
    return this.reconfigure(async (_personal, teams) => {
      // A change that was ahead in the queue may have replaced the link, or turned Local only on.
      const team = this.requireTeam(project);
      // Block new shares: one made during the removal would stay on the server.
      teams.delete(project);
      if (erase) await explainEraseFailure(() => team.unshareAll(signal));
      this.linkFile.setTeam(project, undefined);
      await this.dropTeamNotes(project, team.link);
    });
  }

  /** Changes a `sync.*` setting, which takes effect at once. A change that is refused is rolled back. */
  async configure(change: SettingChange): Promise<void> {
    const { name, project } = change;
    const { machine, settings } = this.core;
    await this.reconfigure(async (_personal, teams) => {
      machine.transact(() => {
        applySettingChange(this.core, change);
        if ((name === 'sync.memory' || name === 'sync.backup') && settings.get(name, project))
          this.syncSwitches.requireNotLocalOnly();
        if (name === 'sync.name' && project === '' && settings.get(name) !== '')
          throw new WaymarkError('bad-usage', 'sync.name names one project, so it cannot hold for all.', {
            action: 'change-setting',
            setting: name,
            value: settings.get(name),
            scope: 'project',
          });
      });
      this.states.markChanged();
      if (this.syncSwitches.localOnly) await this.unlink(teams);
    });
  }

  async finish(): Promise<void> {
    await this.pendingChange;
    await Promise.all(this.all().map(({ scheduler }) => scheduler.finish()));
  }

  /** Runs a change of links or settings with all syncing stopped, so that no round acts on a withdrawn choice. */
  private reconfigure<T>(
    work: (personal: PersonalSync | undefined, teams: Map<string, TeamSync>) => T | Promise<T>,
  ): Promise<T> {
    const result = this.pendingChange.then(async () => {
      await Promise.all(this.all().map(({ scheduler }) => scheduler.stop()));
      try {
        return await work(this.personal, this.teams);
      } finally {
        this.syncSwitches.reconcile();
        this.start();
      }
    });
    this.pendingChange = result.catch(() => undefined);
    return result;
  }

  private start(): void {
    const { core, syncSwitches, states, uploads, linkFile } = this;
    this.personal = this.linkFailure = undefined;
    this.teams.clear();
    if (syncSwitches.localOnly) return;
    try {
      const link = linkFile.personal();
      this.personal = link && new PersonalSync({ core, syncSwitches, states, uploads }, link);
      for (const [project, team] of Object.entries(linkFile.teams()))
        this.teams.set(project, new TeamSync(core, states, project, team));
    } catch (error) {
      this.linkFailure = failureOf(error);
    }
  }

  /** Runs after a commit, so it must not throw. A change that it misses is still in the outbox. */
  private onCommit(memory: Memory, changes: readonly TableChange[]): void {
    try {
      if (memory.id !== projectOf(memory.id)) return;
      if (this.uploads.onCommit(memory, changes, this.personal?.link)) this.personal?.scheduler.syncSoon();
      this.personal?.onCommit(memory, changes);
      this.teams.get(memory.id)?.onCommit(memory, changes);
    } catch (error) {
      this.core.log('sync missed a change', { code: failureOf(error).code });
    }
  }

  /** Skips a store that cannot be opened. */
  private async inUploadedStores(work: (memory: Memory) => void): Promise<void> {
    const { core } = this;
    for (const id of this.uploads.stores()) {
      await core.memories
        .useExisting([storeAddress(core, id)], (open) => open.forEach(work))
        .catch((error: unknown) => core.log('sync skipped a store', { code: failureOf(error).code }));
    }
  }

  private async unlink(teams: Map<string, TeamSync>): Promise<void> {
    this.linkFile.clear();
    this.states.clear();
    for (const [project, { link }] of teams) await this.dropTeamNotes(project, link);
  }

  private async dropTeamNotes(project: string, left: TeamLink | undefined): Promise<void> {
    const { memories } = this.core;
    await memories.useExisting([memories.ofTeam(project)], (open) => open.forEach(eraseTeammateNotes));
    await memories.useExisting([memories.ofProject(project)], ([own]) => {
      if (own && left) this.uploads.leaveShares(own, left);
      own?.store.run('DELETE FROM shares');
    });
  }
}

async function explainEraseFailure(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { code, message, fix } = failureOf(error);
    throw new WaymarkError(
      code,
      `The uploads were not all erased, so you have not left. Try again, or leave without erasing. ${message}`,
      fix,
    );
  }
}
