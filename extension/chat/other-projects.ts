import type { ProjectInfo } from '../../sidecar/protocol/projects';
import type { Target } from '../../sidecar/protocol/method-schema';
import { escapeText, writeNotice } from './notices';
import type { ParticipantTurn } from './participant-turn';

const MAX_PROJECTS = 20;
const OFFERED_PROJECTS = 5;

/** `/memory NAME` adds a project to those that this conversation recalls from, and `/memory off` drops them all. */
export async function recallFromProject(turn: ParticipantTurn, target: Target, name: string): Promise<void> {
  const { host, stream, signal, record, conversation } = turn;
  if (name === 'off') {
    record.alsoProjects = [];
    writeNotice(stream, 'From here on, this conversation draws on no other project.');
    return;
  }
  const [{ projects }, { project: own }] = await Promise.all([
    host.request('projects/list', {}, signal),
    host.request('sidecar/status', { target }, signal),
  ]);
  const others = projects.filter(({ id, on }) => on && id !== own?.id);
  const matches = others.filter(
    (project) => project.name.toLowerCase() === name.toLowerCase() || [project.id, ...project.folders].includes(name),
  );
  const chosen = matches.length === 1 ? matches[0] : undefined;
  if (chosen) record.alsoProjects = [...new Set([...record.alsoProjects, chosen.id])].slice(-MAX_PROJECTS);

  const included = others.filter(({ id }) => record.alsoProjects.includes(id));
  if (included.length > 0) {
    const names = included.map((project) => `**${escapeText(project.name)}**`).join(', ');
    writeNotice(
      stream,
      `$(bookmark) This conversation also draws on ${names}, and files nothing there. \`/memory off\` ends that.`,
    );
  }
  if (chosen) return;

  const choices = matches.length > 1 ? matches : others.filter((project) => !included.includes(project));
  const problem =
    matches.length > 1
      ? 'Several projects have that name. '
      : name && 'No other project with memory on has that name. ';
  if (choices.length === 0) writeNotice(stream, problem || 'No other project has memory on.');
  else writeNotice(stream, [`${problem}Give \`/memory\` a name or a folder:`, '', ...choices.map(describe)].join('\n'));
  conversation.followups = choices.slice(0, OFFERED_PROJECTS).map((project) => {
    const unique = others.filter((other) => other.name === project.name).length === 1 && project.name !== 'off';
    const prompt = unique ? project.name : (project.folders[0] ?? project.id);
    return { command: 'memory', prompt, label: `Draw on ${prompt}` };
  });
}

function describe({ name, folders }: ProjectInfo): string {
  return `- **${escapeText(name)}** ${escapeText(folders[0] ?? '')}`;
}
