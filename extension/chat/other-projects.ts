import type { ProjectInfo } from '../../sidecar/protocol/projects';
import type { Target } from '../../sidecar/protocol/table';
import { plain, remark } from './remarks';
import type { Turn } from './turn';

const MOST_PROJECTS = 20;
const OFFERED_PROJECTS = 5;

/** `/memory NAME` adds a project to those that this conversation recalls from, and `/memory off` drops them all. */
export async function drawOnProject(turn: Turn, target: Target, name: string): Promise<void> {
  const { host, stream, signal, record, conversation } = turn;
  if (name === 'off') {
    record.alsoProjects = [];
    remark(stream, 'From here on, this conversation draws on no other project.');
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
  if (chosen) record.alsoProjects = [...new Set([...record.alsoProjects, chosen.id])].slice(-MOST_PROJECTS);

  const drawn = others.filter(({ id }) => record.alsoProjects.includes(id));
  if (drawn.length > 0) {
    const names = drawn.map((project) => `**${plain(project.name)}**`).join(', ');
    remark(
      stream,
      `$(bookmark) This conversation also draws on ${names}, and files nothing there. \`/memory off\` ends that.`,
    );
  }
  if (chosen) return;

  const choices = matches.length > 1 ? matches : others.filter((project) => !drawn.includes(project));
  const problem =
    matches.length > 1
      ? 'Several projects have that name. '
      : name && 'No other project with memory on has that name. ';
  if (choices.length === 0) remark(stream, problem || 'No other project has memory on.');
  else remark(stream, [`${problem}Give \`/memory\` a name or a folder:`, '', ...choices.map(describe)].join('\n'));
  conversation.offers = choices.slice(0, OFFERED_PROJECTS).map((project) => {
    const unique = others.filter((other) => other.name === project.name).length === 1 && project.name !== 'off';
    const prompt = unique ? project.name : (project.folders[0] ?? project.id);
    return { command: 'memory', prompt, label: `Draw on ${prompt}` };
  });
}

function describe({ name, folders }: ProjectInfo): string {
  return `- **${plain(name)}** ${plain(folders[0] ?? '')}`;
}
