import { decisions, gate } from './recall-gate';
import { locomo } from './recall-locomo';
import { cold, speed } from './recall-speed';

const PARTS = { locomo, decisions, gate, cold, speed };

/** Measures every target for recall, or the parts that are named. A missed target is printed, and does not throw. */
export async function recall(args: string[]) {
  const unknown = args.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`Recall has no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  for (const name of args.length > 0 ? args : Object.keys(PARTS)) {
    console.log(`\n## ${name}`);
    await PARTS[name]();
  }
}
