import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CheckpointRepository } from '../../sidecar/checkpoints/repository';
import { sandboxIn } from '../support/sandbox';
import { inScratch, ms, percentile, timed } from './measure';

const LIMITS = { fileMb: 10, totalMb: 500, excluded: [] };

/** A checkpoint after five files have changed, beside `git stash create` of the same changes. */
export async function checkpoints() {
  const rows = {};
  for (const files of [1000, 10_000]) {
    await inScratch(async (folder) => {
      const box = sandboxIn(folder);
      const write = (number, round) =>
        box.write(`shop/${number % 100}/${number}.ts`, `// ${number} ${round}\n`.repeat(200));
      for (let number = 0; number < files; number++) write(number, 0);
      // Git reads a file again for as long as it is no older than the index.
      await sleep(1500);
      for (const args of [['init'], ['add', '.'], ['-c', 'gc.auto=0', 'commit', '-qm', 'All']])
        box.git(box.project, ...args);
      const repository = new CheckpointRepository(join(folder, 'private'), box.project);
      const first = await timed(() => repository.snapshot(LIMITS));
      const [ours, peers] = [[], []];
      for (let round = 1; round <= 15; round++) {
        for (let file = 0; file < 5; file++) write(round * 5 + file, round);
        ours.push(await timed(() => repository.snapshot(LIMITS)));
        peers.push(await timed(() => box.git(box.project, 'stash', 'create')));
      }
      rows[`${files} files`] = {
        first: ms(first),
        'later, median': ms(percentile(ours, 0.5)),
        'git stash create': ms(percentile(peers, 0.5)),
      };
    });
  }
  console.table(rows);
}
