import { applySettingChange, type SettingChange } from '../core/config-commands';
import type { Core } from '../core/core';
import { projectOf } from '../memory/memories';
import type { Memory } from '../memory/memory';
import { cleanName } from '../notes/wording';
import type { Place } from '../projects/places';
import { failureOf, WaymarkError, type Failure } from '../protocol/errors';
import type { CheckedParams } from '../protocol/methods';
import type { Erase } from '../protocol/sync';
import type { TableChange } from '../store/changes';
import { newId } from '../system/ids';
import { Choices } from './choices';
import { Links } from './links';
import { Marks } from './marks';
import { Personal } from './personal';
import { enterSpace, eraseSpace } from './remote/space';
import { Team } from './team/team';
import { eraseAll } from './team/teammates';

/**
 * The servers that this machine is linked to: the user's own, and a team's for each project that joined one. Under
 * Local only there are none.
 */
export class Sync {
  readonly choices: Choices;
  readonly marks: Marks;
  personal?: Personal;
  /** Keyed by project id. */
  readonly teams = new Map<string, Team>();
  /** Set when the file of links cannot be read. */
  broken?: Failure;
  private readonly links: Links;
  private changing: Promise<unknown> = Promise.resolve();

  constructor(private readonly core: Core) {
    this.choices = new Choices(core.machine, core.settings);
    this.marks = new Marks(core.machine);
    this.links = new Links(core.home);
    this.start();
    core.memories.onChange((memory, changes) => this.heard(memory, changes));
    core.machine.onCommit((changes) => {
      if (changes.some(({ table }) => table === 'projects')) for (const { rounds } of this.all()) rounds.soon();
      // A conversation that was marked private may be backed up under any project.
      if (changes.some(({ table }) => table === 'private_conversations')) this.personal?.changed();
    });
  }

  all(): (Personal | Team)[] {
    return [...(this.personal ? [this.personal] : []), ...this.teams.values()];
  }

  requirePersonal(): Personal {
    this.choices.requireUnlocked();
    if (this.personal) return this.personal;
    if (this.broken) throw new WaymarkError(this.broken.code, this.broken.message, this.broken.fix);
    throw new WaymarkError('not-found', 'No sync server is set up.', { action: 'set-up-sync' });
  }

  requireTeam(project: string): Team {
    this.choices.requireUnlocked();
    const team = this.teams.get(project);
    if (team) return team;
    throw new WaymarkError('not-found', 'This project is in no team.', { action: 'join-team' });
  }

  /** Turns Local only off, and back on if the server cannot be used. Returns true if the space was created. */
  setUp(
    { memory, backup, ...server }: Omit<CheckedParams<'sync/setup'>, 'target'>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { settings } = this.core;
    return this.change(async () => {
      const wasLocalOnly = this.choices.localOnly;
      if (wasLocalOnly) this.links.clear();
      const first = !this.links.personal();
      settings.set('sync.localOnly', false);
      try {
        const { access, created } = await enterSpace(server, signal);
        this.links.setPersonal({ ...access, id: newId() });
        this.marks.clear();
        if (memory !== undefined || first) settings.set('sync.memory', memory ?? true);
        if (backup !== undefined) settings.set('sync.backup', backup);
        return created;
      } catch (error) {
        if (wasLocalOnly) settings.unset('sync.localOnly');
        throw error;
      }
    });
  }

  /** Returns to Local only, and forgets every connection string and key. If erasing fails, the links stay. */
  leave(erase: Erase, here: Place | undefined, signal: AbortSignal): Promise<void> {
    return this.change(async (personal, teams) => {
      if (erase !== 'none') {
        if (!personal && teams.size === 0) {
throw new WaymarkError('local-only', 'This machine is linked to no server, so it can erase nothing. To erase uploads that you left, link to it first.', { action: 'set-up-sync', withoutMemory: true });
        }
        await erasing(async () => {
          for (const [project, team] of teams)
            if (erase === 'all' || project === here?.project) await team.takeBack(signal);
          if (personal && erase === 'all') await eraseSpace(personal.link, signal);
          else if (here) await personal?.eraseProject(here, signal);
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
    return this.change(async (_personal, teams) => {
      this.choices.requireUnlocked();
      const joined = teams.get(project)?.link;
      if (joined && joined.space !== space)
        throw new WaymarkError(
          'forbidden',
          `This project is in the team ${joined.space}.`, { action: 'leave-team' },
        );
      const { access, created } = await enterSpace({ url, schema: `waymark_team_${space}`, passphrase }, signal);
      // Notes that were shared with one space must never be sent to another.
      if (joined?.salt !== access.salt) await this.dropTeamNotes(project);
      this.links.setTeam(project, { ...access, id: newId(), space, author });
      return created;
    });
  }

  leaveTeam(project: string, erase: boolean, signal: AbortSignal): Promise<void> {
    return this.change(async (_personal, teams) => {
      // A change that was ahead in the queue may have replaced the link, or turned Local only on.
      const team = this.requireTeam(project);
      // Block new shares: one made during the removal would be uploaded and stay on the server.
      teams.delete(project);
      if (erase) await erasing(() => team.takeBack(signal));
      this.links.setTeam(project, undefined);
      await this.dropTeamNotes(project);
    });
  }

  /** Changes a `sync.*` setting, which takes effect at once. A change that is refused is rolled back. */
  async configure(change: SettingChange): Promise<void> {
    const { name, project } = change;
    const { machine, settings } = this.core;
    await this.change(async (_personal, teams) => {
      machine.transact(() => {
        applySettingChange(this.core, change);
        if ((name === 'sync.memory' || name === 'sync.backup') && settings.get(name, project))
          this.choices.requireUnlocked();
        if (name === 'sync.name' && project === '' && settings.get(name) !== '')
          throw new WaymarkError('bad-usage', 'sync.name names one project. Add --scope project.');
      });
      this.marks.changed();
      if (this.choices.localOnly) await this.unlink(teams);
    });
  }

  async finish(): Promise<void> {
    await this.changing;
    await Promise.all(this.all().map(({ rounds }) => rounds.finish()));
  }

  /** Runs a change of links or settings with all syncing stopped, so that no round acts on a withdrawn choice. */
  private change<T>(work: (personal: Personal | undefined, teams: Map<string, Team>) => T | Promise<T>): Promise<T> {
    const result = this.changing.then(async () => {
      await Promise.all(this.all().map(({ rounds }) => rounds.stop()));
      try {
        return await work(this.personal, this.teams);
      } finally {
        this.choices.settle();
        this.start();
      }
    });
    this.changing = result.catch(() => undefined);
    return result;
  }

  private start(): void {
    const { core, choices, marks, links } = this;
    this.personal = this.broken = undefined;
    this.teams.clear();
    if (choices.localOnly) return;
    try {
      const link = links.personal();
      this.personal = link && new Personal(core, choices, marks, link);
      for (const [project, team] of Object.entries(links.teams()))
        this.teams.set(project, new Team(core, marks, project, team));
    } catch (error) {
      this.broken = failureOf(error);
    }
  }

  /** Runs after a commit, so it must not throw. A change that it misses is still in the outbox. */
  private heard(memory: Memory, changes: readonly TableChange[]): void {
    try {
      if (memory.id === projectOf(memory.id)) this.personal?.heard(memory, changes);
      this.teams.get(memory.id)?.heard(memory, changes);
    } catch (error) {
      this.core.log('sync missed a change', { code: failureOf(error).code });
    }
  }

  private async unlink(teams: Map<string, Team>): Promise<void> {
    this.links.clear();
    this.marks.clear();
    for (const project of teams.keys()) await this.dropTeamNotes(project);
  }

  private async dropTeamNotes(project: string): Promise<void> {
    const { memories } = this.core;
    await memories.useExisting([memories.ofTeam(project)], (open) => open.forEach(eraseAll));
    await memories.useExisting([memories.ofProject(project)], ([own]) => own?.store.run('DELETE FROM shares'));
  }
}

async function erasing(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { code, message, fix } = failureOf(error);
    throw new WaymarkError(
      code,
      `The uploads were not all erased, so you have not left. Try again, or leave without erasing. ${message}`, fix,
    );
  }
}
