import type { Socket } from 'node:net';
import { WaymarkError } from '../protocol/errors';
import { LIMITS, MB } from '../protocol/limits';

const HEADER = /^Content-Length: *(\d+)\r\n/i;

/** Calls `refuse` when a header announces an oversized message, or that many bytes arrive between two `reset`s. */
export function limitMessageSize(socket: Socket, refuse: (error: WaymarkError) => void): { reset(): void } {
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

/** Throws if the client has too many calls pending, or if the params nest too deeply. */
export function checkCallLimits(params: unknown, pendingCalls: number): void {
  if (pendingCalls > LIMITS.callsAtOnce) {
    const advice = 'Wait for some answers before sending more.';
    throw new WaymarkError('bad-usage', `A client may have ${LIMITS.callsAtOnce} calls unanswered. ${advice}`);
  }
  if (nestsBeyond(params, LIMITS.nesting)) {
    throw new WaymarkError('bad-usage', `The input nests over ${LIMITS.nesting} levels deep. Flatten it.`);
  }
}

function nestsBeyond(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsBeyond(inner, levels - 1));
}
