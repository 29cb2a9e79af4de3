import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const AGENT = /^(?:claude|codex|copilot)(?:\.\w+)?$/;
const holdsAgent = (folder) => existsSync(folder) && readdirSync(folder).some((name) => AGENT.test(name));
const FOLDERS = process.env.PATH.split(delimiter).map((folder) => ({ folder, hide: holdsAgent(folder) }));

/**
 * This process's PATH without the agents that the machine has, since Waymark starts those that it finds. A folder that
 * holds one is replaced by a folder under `root` with links to its other programs.
 */
export function pathWithoutAgents(root) {
  return FOLDERS.map(({ folder, hide }, index) => {
    if (!hide) return folder;
    const links = join(root, '.path', String(index));
    if (mkdirSync(links, { recursive: true }) === undefined) return links;
    for (const name of readdirSync(folder)) if (!AGENT.test(name)) symlinkSync(join(folder, name), join(links, name));
    return links;
  }).join(delimiter);
}
