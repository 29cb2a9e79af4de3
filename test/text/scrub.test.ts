import { lintSource } from '@secretlint/core';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import fc from 'fast-check';
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { scrub } from '../../sidecar/text/scrub';

/** Made-up credentials are put together here, so that no scanner finds one in this file. */
const random = (chars: number) =>
  createHash('sha512').update(String(chars)).digest('base64').replace(/\W/g, '').repeat(3).slice(0, chars);
const pem = (edge: string) => `-----${edge} RSA PRIVATE` + ' KEY-----';
const WORD = 'hunter' + '2x';

const LINTED = [
  'gh' + `p_${random(36)}`,
  'np' + `m_${random(36)}`,
  'xo' + `xb-1234567890-1234567890123-${random(24)}`,
  'sk-' + `ant-api03-${random(93)}AA`,
];
const KEYS = [
  ...LINTED,
  'sk-' + random(48),
  'AK' + `IA${random(16).toUpperCase()}`,
  'AI' + `za${random(35)}`,
  'sk_' + `live_${random(24)}`,
  'ey' + `J${random(20)}.ey` + `J${random(40)}.${random(43)}`,
  `${pem('BEGIN')}\n${random(64)}\n${random(30)}\n${pem('END')}`,
  `${pem('BEGIN')}\n${random(64)}\n${random(60)}`,
];
const SETTINGS = [
  'postgres://app:§@db.internal/shop',
  'redis://:§@cache',
  'DB_PASSWORD=§ make run',
  'export API_KEY="§"',
  '{"client_secret": "§", "port": 1}',
  '{\\"password\\":\\"§\\"}',
  'password: §\nhost: db',
  "const apiKey = '§';",
  'Server=db;Pwd=§;Database=shop',
  'https://example.test/?access_token=§&page=2',
  'tool --password § --verbose',
  'tool --token=§',
  'mysql -u root -p§ shop',
  'curl -u admin:§ localhost',
  "curl -H 'Authorization: Bearer §' localhost",
  'The password is §.',
  'the password for the staging database is "§", by the way',
  'my API key is § for now',
  '<password>§</password>',
];
const ORDINARY = [
  'token = getToken()',
  'max_tokens: 100',
  'const password = process.env.DB_PASSWORD;',
  'password: string;',
  'connect(user=user, password=password)',
  'API_KEY=$API_KEY and TOKEN=${{ secrets.TOKEN }}',
  'API_KEY=<your key>',
  'The password is stored in the vault, and the token is expired.',
  'The password is required.',
  'Authorization: Bearer $TOKEN',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b in 0b9f6c1e-7d2a-4c55-9a41-5f0c2b7d8e13',
  'http://localhost:3000/users/@me and git@example.test:shop/api.git',
  'pip install sk-learn-compatible-estimators',
  'mkdir -p build && docker run -p 8080:80 shop',
  'Tests pass: 120, primary key: order_id',
];

test.each(KEYS.map((key, index) => [index, key] as const))('key %i goes and its sentence stays', (_, key) => {
  expect(scrub(`Use ${key} (new).`)).toBe('Use [redacted] (new).');
});

test.each(SETTINGS)('only the value goes from %s', (template) => {
  expect(scrub(template.replace('§', WORD))).toBe(template.replace('§', '[redacted]'));
});

test('a long value goes whole', () => expect(scrub(`TOKEN=${random(200)} make`)).toBe('TOKEN=[redacted] make'));

test('a password of letters alone goes too', () => {
  expect(scrub('The password is swordfish. PGPASSWORD=swordfish psql')).not.toContain('swordfish');
});

test.each(ORDINARY)('%s is left alone', (text) => expect(scrub(text)).toBe(text));

test.each(LINTED.map((key, index) => [index, key] as const))('secretlint finds key %i only before', async (_, key) => {
  const findings = async (content: string) => {
    const source = { content, filePath: 'chat.txt', contentType: 'text' as const };
    const config = { rules: [{ id: creator.meta.id, rule: creator }] };
    return (await lintSource({ source, options: { config } })).messages;
  };
  expect(await findings(`Use ${key} here`)).not.toEqual([]);
  expect(await findings(scrub(`Use ${key} here`))).toEqual([]);
});

test('scrubbing twice changes nothing more', () => {
  const pieces = [...KEYS, ...SETTINGS, ...ORDINARY, WORD, 'password', 'token', '=', ': ', '"', ' ', '\n', '@', '://'];
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 4 })), { maxLength: 8 });
  fc.assert(
    fc.property(texts, (parts) => {
      const once = scrub(parts.join('').replaceAll('§', WORD));
      expect(scrub(once)).toBe(once);
    }),
    { numRuns: 2000 },
  );
});

test.each(['a', 'eyJ-', '://a:', 'token=(', 'password is ', 'mysql ', pem('BEGIN')])(
  'a key is still found after a megabyte of "%s"',
  (unit) => expect(scrub(`${unit.repeat(1e6 / unit.length)}\n. ${KEYS[0]}`).endsWith('. [redacted]')).toBe(true),
);
