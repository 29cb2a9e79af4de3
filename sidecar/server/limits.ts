import type { Socket } from 'node:net';
import { WaymarkError } from '../protocol/errors';
import { LIMITS, MB } from '../protocol/limits';

const HEADER = /^Content-Length: *(\d+)\r\n/i;

/** Calls back as soon as a client announces a message over the limit, or has sent that much with no call in it. */
export function watchSize(socket: Socket, refuse: (error: WaymarkError) => void): { reset(): void } {
  let unreadBytes = 0;
  socket.on('data', (chunk: Buffer) => {
    const announced = Number(HEADER.exec(chunk.toString('latin1', 0, 40))?.[1] ?? 0);
    unreadBytes += chunk.length;
    if (Math.max(announced, unreadBytes) <= LIMITS.messageMb * MB) return;
    socket.pause();
    refuse(
      new WaymarkError('bad-input', `A message may be ${LIMITS.messageMb} MB at most. Pass a file's path instead.`),
    );
  });
  return { reset: () => void (unreadBytes = 0) };
}

export function refuseExcess(params: unknown, callsInHand: number): void {
  if (callsInHand > LIMITS.callsAtOnce) {
    const fix = 'Wait for some answers before sending more.';
    throw new WaymarkError('bad-usage', `A client may have ${LIMITS.callsAtOnce} calls unanswered. ${fix}`);
  }
  if (nestsBeyond(params, LIMITS.nesting)) {
    throw new WaymarkError('bad-usage', `The input nests over ${LIMITS.nesting} levels deep. Flatten it.`);
  }
}

function nestsBeyond(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsBeyond(inner, levels - 1));
}
