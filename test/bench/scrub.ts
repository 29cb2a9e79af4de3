import { lintSource } from '@secretlint/core';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import { readFileSync } from 'node:fs';
import { scrub } from '../../sidecar/text/scrub';
import { transcriptsUnder } from '../../sidecar/transcripts/discovery';
import { dataPath } from '../support/data';
import { namedPassword, survives } from '../support/passwords';
import { ms, timed } from './measure';
import { INNOCENT_LINES, SECRET_LINES } from './scrub-cases';

const GENERATED = 1_000_000;

async function secretlintFinds(content: string): Promise<boolean> {
  const source = { content, filePath: 'chat.txt', contentType: 'text' as const };
  const config = { rules: [{ id: creator.meta.id, rule: creator }] };
  return (await lintSource({ source, options: { config } })).messages.length > 0;
}

/** Every distinct string of several words in the public conversations, tool output included. */
function realTexts(): string[] {
  const texts = new Set<string>();
  const collect = (_key: string, value: unknown) => {
    if (typeof value === 'string' && value.length > 20 && /\s/.test(value)) texts.add(value);
    return value;
  };
  for (const path of transcriptsUnder(dataPath('talks')).filter((one) => !one.endsWith('.labels.jsonl')))
    for (const line of readFileSync(path, 'utf8').split('\n')) if (line.trim()) JSON.parse(line, collect);
  return [...texts];
}

/** What the scrubber misses, what it damages, and how fast it is. */
export async function scrubbing(): Promise<void> {
  const leaks = (secret: string, text: string) =>
    survives(secret, scrub(text)) && !survives(secret, text.replace(secret, '\n'));
  const secrets = SECRET_LINES.map(([form, secret]) => ({ secret, text: form.replace('§', () => secret) }));
  const count = (flags: boolean[]) => `${flags.filter(Boolean).length} of ${flags.length}`;
  console.table({
    'secrets leaked': {
      Waymark: count(secrets.map(({ secret, text }) => leaks(secret, text))),
      secretlint: count(await Promise.all(secrets.map(async ({ text }) => !(await secretlintFinds(text))))),
    },
    'innocent lines touched': {
      Waymark: count(INNOCENT_LINES.map((line) => scrub(line) !== line)),
      secretlint: count(await Promise.all(INNOCENT_LINES.map(secretlintFinds))),
    },
  });

  const generated = Array.from({ length: GENERATED }, () => namedPassword(Math.random));
  console.log(`Generated passwords that survive: ${count(generated.map((one) => leaks(one.password, one.text)))}`);

  const texts = realTexts();
  console.log(`Real texts changed: ${count(texts.map((text) => scrub(text) !== text))}`);
  const megabytes = (texts.join('').length / 1e6).toFixed(1);
  console.log(`${megabytes} million characters in ${ms(await timed(() => texts.forEach(scrub)))}`);
}
