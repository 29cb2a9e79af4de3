import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TurnLog } from '../../sidecar/gateway/turns/turn-log';
import { scratchFolder } from '../support/scratch';

test('a full log drops its oldest turns, but none of a conversation that is still going on', () => {
  const file = join(scratchFolder(), 'turns.jsonl');
  const log = new TurnLog(file);
  function ask(id, more = {}) {
    const turn = { id, conversation: id, at: new Date().toISOString(), prompt: id, prefix: id, replies: [], ...more };
    log.add(turn);
    log.recordReply(turn, 'reply', undefined);
  }
  ask('abandoned');
  ask('opening', { conversation: 'long', block: 'A block' });
  for (let at = 0; at < 20_500; at++) {
    ask(`other${at}`);
    if (at === 9000) ask('middle', { conversation: 'long', parent: 'opening' });
    if (at === 15_000) ask('later', { conversation: 'long', parent: 'middle' });
  }
  const reopened = new TurnLog(file);
  expect(reopened.withPrompt('abandoned')).toEqual([]);
  expect(reopened.lineage(reopened.latestIn('long'))).toMatchObject([
    { id: 'later', replies: ['reply'] },
    { id: 'middle' },
    { block: 'A block' },
  ]);
});
