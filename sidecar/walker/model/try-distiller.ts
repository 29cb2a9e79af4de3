import { emptyBill } from '../../protocol/bill';
import type { ModelTest } from '../../protocol/models';
import type { Message } from '../../transcripts/transcript';
import type { Distiller } from '../distiller';

const SAMPLE: Message[] = [
  {
    id: '1',
    key: '1',
    role: 'user',
    text: 'From now on invoices are rounded per line, since the auditors require it.',
  },
  { id: '2', key: '2', role: 'assistant', text: 'Understood. I will round each line, and never the total.' },
];

/** Distils a sample turn, which tests the address, the key and the reply's format at once. Nothing is saved. */
export async function tryDistiller(distiller: Distiller, signal: AbortSignal): Promise<ModelTest> {
  const started = performance.now();
  let bill = emptyBill();
  const distilled = await distiller.distil(
    { background: [], turns: [{ number: 1, messages: SAMPLE }], related: () => [], mayWait: false },
    { purpose: 'explicit', project: '', signal, onBill: (soFar) => (bill = soFar) },
  );
  const notes = distilled.kind === 'notes' ? distilled.notes.length : 0;
  return { name: distiller.name, elapsedMs: Math.round(performance.now() - started), notes, bill };
}
