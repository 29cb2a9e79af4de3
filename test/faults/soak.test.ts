import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { hooked } from '../clients/hooks-support';
import { claudeSession } from '../support/conversations';
import { copyBuild } from '../support/files';
import { scratchFolder } from '../support/scratch';
import { HOUR_MS, SHORT, times } from './scale';

const TURNS = times(10_000, 400);
/** A new sidecar grows while V8 optimises it. The full form's compared readings come long after that. */
const WARM_UP_TURNS = times(0, 800);
const PER_CONVERSATION = 40;
/** Starting a process for each hook would take most of the time, and the sidecar sees the same call either way. */
const REAL_PROCESS_EVERY = 50;

/** Over a few hundred turns, garbage that awaits collection outweighs any leak. So this build collects it often. */
function collectingBuild() {
  const folder = join(scratchFolder(), 'dist');
  copyBuild(folder);
  const collect = `require('v8').setFlagsFromString('--expose-gc'); setInterval(require('vm').runInNewContext('gc'), 500);`;
  appendFileSync(join(folder, 'sidecar.js'), collect);
  return { cli: join(folder, 'cli.js') };
}

test.runIf(process.platform === 'linux')(
  'memory and open files stay flat through many hooked turns',
  async () => {
    const { box, call, fire, inputOf } = await hooked(SHORT ? collectingBuild() : {});
    const { pid } = await call('sidecar/status');
    async function hook(turn, event, session, fields = {}) {
      if (turn % REAL_PROCESS_EVERY === 0) return fire(event, session, fields);
      const connection = wrapSocket(await dial(box.home), box.home);
      const input = inputOf(event, session, fields);
      await connection.request('agents/hook', { agent: 'claude-code', input, expiresAt: Date.now() + 30_000 });
      connection.close();
    }

    const samples = [];
    let session;
    for (let turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
      if (turn % PER_CONVERSATION === 0) await hook(turn, 'SessionStart', (session = claudeSession(box)));
      const prompt =
        turn % 10 === 0
          ? `We decided to use queue${turn} for the service${turn} jobs.`
          : `Why does service${turn - (turn % 10)} drop its jobs on attempt ${turn}?`;
      await hook(turn, 'UserPromptSubmit', session, { prompt });
      session
        .prompt(prompt)
        .tool('Bash', { command: 'npm test' })
        .reply(`The worker timed out. ${'Detail. '.repeat(150)}`);
      await hook(turn, 'Stop', session);
      if ((turn + 1) % PER_CONVERSATION === 0) await hook(turn, 'SessionEnd', session);
      if (turn < WARM_UP_TURNS || (turn + 1) % (TURNS / 10) !== 0) continue;
      await expect.poll(() => call('sidecar/status')).toMatchObject({ pid, waitingTurns: 0, walking: false });
      const residentMb = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
      samples.push({
        turns: turn + 1,
        residentMb: Math.round(residentMb),
        files: readdirSync(`/proc/${pid}/fd`).length,
      });
    }

    console.table(samples);
    const { notes, conversations, attention } = await call('sidecar/status');
    expect([notes > 0, conversations, attention]).toEqual([true, (WARM_UP_TURNS + TURNS) / PER_CONVERSATION, []]);
    const least = (from, to, field) => Math.min(...samples.slice(from, to).map((sample) => sample[field]));
    expect(least(7, 10, 'residentMb')).toBeLessThan(least(2, 5, 'residentMb') * 1.25);
    expect(least(7, 10, 'files')).toBeLessThanOrEqual(least(2, 5, 'files') + 2);
  },
  HOUR_MS,
);
