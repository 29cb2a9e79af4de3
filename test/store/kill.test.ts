import { test } from 'vitest';
import { seededRandom } from '../support/random';
import { killedWriter } from './kill-writer';

const KILLS = Number(process.env.WAYMARK_KILLS ?? 25);

test(
  'nothing acknowledged is lost to kill -9 among writes, snapshots and erasures',
  async () => {
    const { killAndCheck } = await killedWriter();
    const random = seededRandom();
    for (let kill = 0; kill < KILLS; kill++) await killAndCheck('after a write', random() * 60);
  },
  KILLS * 10_000,
);

test(
  'nor while a large store takes its snapshots in the background',
  async () => {
    const { killAndCheck } = await killedWriter({ large: true });
    const random = seededRandom();
    for (let kill = 0; kill < KILLS / 5; kill++) await killAndCheck('after a write', random() * 800);
  },
  KILLS * 10_000,
);
