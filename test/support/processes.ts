import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { readAddress } from '../../sidecar/connect/home';
import { processStartTime } from '../../sidecar/system/processes';

export const isRunning = (pid) => processStartTime(pid) !== undefined;

/** The ids of the sidecars that serve a sandbox's home. */
export function sidecarsOf(box) {
  const lines = execFileSync('ps', ['-eww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(`sidecar.js ${box.home}`)).map((line) => Number.parseInt(line));
}

/** Ends the sandbox's own sidecar with no chance to tidy up. */
export async function killSidecar(box) {
  const { pid } = readAddress(box.home);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
}
