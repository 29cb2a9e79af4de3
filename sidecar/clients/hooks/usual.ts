/** The slower ways of doing a hook's work. They are built apart, so that a warm hook never reads them. */
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { connectSidecar } from '../../connect/connect';
import type { Params } from '../../protocol/methods';

export function readInput(): Promise<string> {
  return text(process.stdin);
}

/** Starts the sidecar if there is none, and replaces it if it is older. */
export async function ask(home: string, params: Params<'agents/hook'>): Promise<string> {
  const sidecar = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
  return (await sidecar.request('agents/hook', params)).output;
}
