import { SOURCE_NAMES, type Source } from '../protocol/kinds';
import { formatCount, listAll, plural } from './format';

/** Counts turns by the agent that took them, as in "4 turns from Claude Code and 1 from @waymark". */
export function describeTurns(turns: readonly { agent?: Source }[]): string {
  const parts = [...new Set(turns.map(({ agent }) => agent))].map((agent, index) => {
    const count = turns.filter((turn) => turn.agent === agent).length;
    return `${index === 0 ? plural(count, 'turn') : formatCount(count)} from ${agent ? SOURCE_NAMES[agent] : 'an earlier conversation'}`;
  });
  return listAll(parts) || plural(0, 'turn');
}
