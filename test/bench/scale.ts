import { readFileSync } from 'node:fs';
import { claudeSession, jsonLines } from '../support/conversations';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, timed, verdict } from './measure';

const talk = (session, number) =>
  session
    .prompt(
      number % 5 === 0
        ? `We decided to use queue${number} for the service${number} jobs.`
        : `Why did job ${number} fail?`,
    )
    .tool('Bash', { command: `npm test -- job${number}` })
    .reply(`The worker timed out on job ${number}. ${'Here is some detail about it. '.repeat(20)}`);

const dated = (box, number) => claudeSession(box, { date: new Date(Date.UTC(2025, 0, 1, number)).toISOString() });

/** Each prepares `size` units of work, and gives the commands that do it. */
const WORK = {
  conversations: [
    200,
    (box, size) => {
      for (let number = 0; number < size; number++)
        [0, 1, 2, 3, 4].reduce((s, turn) => talk(s, number * 5 + turn), dated(box, number));
      return [['on'], ['ingest']];
    },
  ],
  'turns in one conversation': [
    500,
    (box, size) => {
      const session = dated(box, 0);
      for (let number = 0; number < size; number++) talk(session, number);
      return [['on'], ['ingest']];
    },
  ],
  'notes imported and exported': [
    5000,
    (box, size) => {
      const notes = Array.from({ length: size }, (_, n) => ({
        name: `note-${n}`,
        body: `Service${n} retries ${n % 9} times.`,
      }));
      return [['import', box.write('notes.jsonl', jsonLines(notes))], ['export']];
    },
  ],
};

/** The same work at a usual size and at ten times that, each in a fresh sidecar. Peak memory is read on Linux. */
export async function scale() {
  const rows = {};
  for (const [unit, [usual, prepare]] of Object.entries(WORK)) {
    const [small, large] = [await measure(usual, prepare), await measure(usual * 10, prepare)];
    const [time, memory] = [large.tookMs / small.tookMs, large.peakMb / small.peakMb];
    rows[`${usual} and ${usual * 10} ${unit}`] = {
      time: `${ms(small.tookMs)}, ${ms(large.tookMs)}`,
      'peak memory': `${small.peakMb} MB, ${large.peakMb} MB`,
      'at most ten times': verdict(time <= 10 && memory <= 10),
    };
  }
  console.table(rows);
}

function measure(size, prepare) {
  return inScratch(async (folder) => {
    const box = sandboxIn(folder);
    try {
      const commands = prepare(box, size);
      await box.data(['seat', 'primary', 'builtin']);
      const tookMs = await timed(async () => {
        for (const args of commands) await box.data(args);
      });
      const status = readFileSync(`/proc/${(await box.data(['status'])).pid}/status`, 'utf8');
      return { tookMs, peakMb: Math.round(Number(/VmHWM:\s+(\d+)/.exec(status)[1]) / 1024) };
    } finally {
      await box.stop();
    }
  });
}
