import { expect, test } from 'vitest';
import { cleanName, cleanNoteText, extendDescription, handleOf } from '../../sidecar/notes/note-text';

const red = (text: string) => `\x1b[1;31m${text}\x1b[0m`;

test('colour codes leave a name and a description, and hide no secret there, while the body stays as it was written', () => {
  expect([cleanName(`${red('build')} fix`), handleOf(`${red('build')} fix`)]).toEqual(['build fix', 'build-fix']);
  expect(cleanNoteText('It fails.', `${red('password')}: ${red('x9!Kq2#vLm7')}`).description).toBe(
    'password: [redacted]',
  );
  const body = `${red('FAIL')} cart.test.ts`;
  expect(cleanNoteText(body)).toEqual({ body, description: 'FAIL cart.test.ts' });
});

test('the description of a note that is added to tells of both parts', () => {
  expect(extendDescription('Logs are JSON', 'Kept a week')).toBe('Logs are JSON; Kept a week');
  expect(extendDescription('Logs are JSON.', 'Logs are JSON, in Loki.')).toBe('Logs are JSON, in Loki.');
  const extended = extendDescription('Logs are JSON. '.repeat(13).trim(), 'They go to Loki.');
  expect(extended).toMatch(/^Logs are JSON\..*… They go to Loki\.$/);
  expect(extended.length).toBeLessThanOrEqual(200);
});
