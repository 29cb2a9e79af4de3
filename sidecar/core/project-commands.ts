import { coverageOf } from '../conversations/history-scanner';
import { countNotes } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Coverage, ProjectInfo } from '../protocol/projects';
import type { Target } from '../protocol/method-schema';
import { plural } from '../wording/format';
import type { Client } from './clients';
import type { Core } from './core';

/** Narrows a target to its folder or project. Beside a store file, `project` is only a label, so it is dropped. */
export function projectTarget({ cwd, project, db }: Target): Target {
  return { cwd, project: db === undefined ? project : undefined };
}

/** Gives consent, turns the project on, and copies its past conversations from the client's history folders. */
export async function turnProjectOn(core: Core, target: Target, client: Client): Promise<Result<'projects/on'>> {
  const { projects, switches, histories, seats } = core;
  const place = await projects.ensure(projectTarget(target), true);
  switches.turnOn(place);
  histories.addFolders(client.historyFolders);
  return {
    project: projects.info(place.project),
    history: await refreshCoverage(core, place.project),
    seated: !!seats.seated(),
  };
}

/** Turns one project off, or with `all` withdraws consent. Walks in progress are cancelled. */
export async function turnProjectOff(
  { projects, switches, live }: Core,
  { target, all }: CheckedParams<'projects/off'>,
): Promise<Result<'projects/off'>> {
  const project = all ? undefined : (await projects.ensure(projectTarget(target))).project;
  if (project === undefined) switches.withdrawConsent();
  else switches.turnOff(project);
  live.cancel(project);
  return { project: project === undefined ? null : projects.info(project) };
}

/** Moves a folder into another project. Its own notes would be left behind, so having any takes `force`. */
export async function linkProject(
  { projects, targets }: Core,
  { target, to, force }: CheckedParams<'projects/link'>,
): Promise<ProjectInfo> {
  const source = await projects.find(projectTarget(target), true);
  const destination = await projects.find({ cwd: target.cwd, project: to });
  if (!destination.project)
    throw new WaymarkError('not-found', `${to} has no memory to link to.`, { action: 'list-projects' });
  if (source.project === destination.project) return projects.info(destination.project);
  const notes = await targets.read(projectTarget(target), (memory) => (memory ? countNotes(memory.store) : 0));
  if (notes > 0 && !force) {
    throw new WaymarkError(
      'forbidden',
      `This folder's own project has ${plural(notes, 'note')}, which linking would leave behind.`,
      { action: 'link-with-notes', to },
    );
  }
  return projects.info(projects.join(source, destination.project).project);
}

export async function assignFolder(
  { projects }: Core,
  { target, folder, remove }: CheckedParams<'projects/assign'>,
): Promise<ProjectInfo> {
  const { project } = await projects.ensure(projectTarget(target));
  projects.assign(project, folder, remove);
  return projects.info(project);
}

/** What the agents' histories hold for a project. Memory must be on there. */
export async function historyCoverage(core: Core, target: Target): Promise<Coverage> {
  const { address } = await core.targets.forIngest(projectTarget(target));
  return refreshCoverage(core, address.id);
}

/** Follows a project's transcripts until the client disconnects. `signal` is aborted if it has gone already. */
export async function attachClient(
  { projects, tailer }: Core,
  { target, catchUp }: CheckedParams<'projects/attach'>,
  client: Client,
  signal: AbortSignal,
): Promise<null> {
  const { project } = await projects.find(projectTarget(target));
  if (project && !signal.aborted && !client.attached.has(project)) {
    client.attached.set(project, tailer.attach(project, catchUp ?? false));
  }
  return null;
}

function refreshCoverage({ memories, tailer }: Core, project: string): Promise<Coverage> {
  return memories.use(memories.ofProject(project), async (memory) =>
    coverageOf(memory.catalogue, await tailer.refresh(memory), memory.ledger.owed().size),
  );
}
