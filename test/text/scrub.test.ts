import { lintSource } from '@secretlint/core';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import fc from 'fast-check';
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { scrub } from '../../sidecar/text/scrub';
import { namedPassword, survives } from '../support/passwords';
import { seededRandom } from '../support/random';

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
  'JWT_SECRET_REFRESH=§',
  '- name: REDIS_PASSWORD\n  value: §',
  'shop:§@tcp(db:3306)/shop',
  'curl -sSu ci:§ localhost',
  'ldapwhoami -D cn=ci -w §',
  "printf '§' | podman login -u ci --password-stdin",
  'docker run -e "DB_PASS=§" shop',
  '["TOKEN=§","DEBUG=1"]',
  '{"password":"§","host":"db"}',
  'client_secret=§&grant_type=refresh_token',
];
/** Nothing ties these to a name, so the value must look like a password. */
const NEARBY = [
  'the password on the old box was changed by ops, try § there',
  'Our QA login is tester / §',
  "client.login('ci', '§')",
  'type § as the root password',
  'Password:\n§',
  '| host | password |\n|---|---|\n| db1 | § |',
  'passphrase: |\n  §',
  'sqlplus shop/§@prod',
  'VAULT_SECRET_ID=§',
];
const ORDINARY = [
  'The login fails on Windows11, and the password reset on Android14.',
  'We do auth with SAML2/OAuth2.',
  'Each token is ES256-signed and lasts 30min.',
  'Keep the password in 1Password, hashed with argon2id.',
  'The password is optional.',
  'The tests should pass quickly!',
  'const token = argv[i + 1]',
  "password: '${adminPassword}',",
  'login({ user, password: hashedPassword })',
  'PASSWORD_MAX_AGE=90 TOKEN_URL=https://id.test/v2 SECRET_NAME=shop-tls-1',
  'DB_PASSWORD=$(cat /run/secrets/db)',
  'DB_PASSWORD=os.environ["DB_PASSWORD"]',
  'npm i @shop/ui2kit@1.2.3 && docker run --name mysql -p 3307:3306 mysql',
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

test.each(NEARBY)('only the password goes from %j', (template) => {
  expect(scrub(template.replace('§', 'Qu1ll9Harb'))).toBe(template.replace('§', '[redacted]'));
});

test('no generated password survives after the name of a secret', () => {
  const random = seededRandom();
  const leaks = Array.from({ length: 20_000 }, () => namedPassword(random)).filter(
    ({ password, text }) => survives(password, scrub(text)) && !survives(password, text.replace(password, '\n')),
  );
  expect(leaks).toEqual([]);
});

test.each(['ab(9Kq2mLp', 'Zx<4rT8>vv', 'q7&m=Lp0Zz', '$9kQz!m2Xv', '{Lq8}z7#Tp', 'aB3"x9\'Kq2z', 'k9.Qz.x7Lm'])(
  'the password %s is not taken for code',
  (password) => expect(scrub(`DB_PASSWORD=${password} make`)).toBe('DB_PASSWORD=[redacted] make'),
);

test('a passphrase goes whole, and a command after a password stays', () => {
  expect(scrub('MAIL_PASS=wxyz qrst mnop hijk\nPGPASSWORD=otter npm run seed data')).toBe(
    'MAIL_PASS=[redacted]\nPGPASSWORD=[redacted] npm run seed data',
  );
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
  const pieces = [
    ...KEYS,
    ...SETTINGS,
    ...NEARBY,
    ...ORDINARY,
    WORD,
    'password',
    'token',
    '=',
    ': ',
    '"',
    ' ',
    '\n',
    '@',
    '://',
  ];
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
