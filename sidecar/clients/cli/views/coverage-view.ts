import { SOURCE_NAMES } from '../../../protocol/kinds';
import type { Coverage } from '../../../protocol/projects';
import { plural } from '../../../wording/format';
import { columns, formatDay, indent, joinLines } from '../terminal';

/** How much history each agent has recorded for a project. */
export function describeCoverage(coverage: Coverage): string {
  const rows = coverage.agents.map(({ agent, conversations, from, to }) => [
    SOURCE_NAMES[agent],
    plural(conversations, 'conversation'),
    `${formatDay(from)} to ${formatDay(to)}`,
  ]);
  return joinLines(
    rows.length > 0
      ? `History found:\n${indent(columns(rows))}`
      : 'No agent has recorded a conversation in this project yet.',
    ...describeCoverageGaps(coverage),
  );
}

/** Why some of the history may be missing. */
export function describeCoverageGaps({ agents, unmatched }: Coverage): string[] {
  const missingFolders = unmatched.filter(({ exists }) => !exists).length;
  return [
    agents.some(({ agent }) => agent === 'claude-code') &&
      'Claude Code deletes conversations after 30 days by default, so older ones may be gone. Waymark keeps its copies.',
    missingFolders > 0 &&
      `Other conversations record ${plural(missingFolders, 'folder')} that cannot be found. If one was a worktree of this project, see "waymark project history".`,
  ].filter((line) => line !== false);
}
