import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

/** A terminal program takes keys that arrive together for a paste, and draws a prompt just before it listens. */
const KEY_GAP_MS = 400;

/**
 * Plays the person's side. Each step waits until the program prints `after`, and then types each of `keys`, or writes
 * `send` as a line of JSON. In `send`, a string "$name" stands for the latest value that the program printed for the
 * field `name` (or its id, for an object), and "$id" for the id of the line that was waited for. Input is closed after the last step.
 */
export async function converse(child, dialogue) {
  let printed = '';
  let heard = 0;
  let onOutput = () => {};
  child.stdout.on('data', (chunk) => {
    printed += chunk;
    onOutput();
  });

  /** Resolves to the whole line that holds these words. */
  async function lineWith(words) {
    for (;;) {
      const text = stripVTControlCharacters(printed);
      const at = text.indexOf(words, heard);
      const end = text.indexOf('\n', at);
      if (at >= 0 && end >= 0) return text.slice(text.lastIndexOf('\n', at) + 1, (heard = end));
      await new Promise((resolve) => (onOutput = resolve));
    }
  }

  for (const { after, send, keys = [] } of dialogue) {
    const line = after && (await lineWith(after));
    const valueOf = (name) =>
      name === 'id'
        ? JSON.stringify(JSON.parse(line).id)
        : [...printed.matchAll(new RegExp(`"${name}":(?:\\{"id":)?("[^"]*")`, 'g'))].at(-1)[1];
    if (send) child.stdin.write(`${JSON.stringify(send).replace(/"\$(\w+)"/g, (_, name) => valueOf(name))}\n`);
    for (const key of keys) {
      await sleep(KEY_GAP_MS);
      child.stdin.write(key);
    }
  }
  child.stdin.end();
}
