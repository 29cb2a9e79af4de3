const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = LOWER + LOWER.toUpperCase();
const DIGITS = '0123456789';
const ALPHABETS = [
  LETTERS + DIGITS,
  `${LETTERS + DIGITS}!@#$%^&*`,
  `${LETTERS + DIGITS}!#$%&()*+,-./:;<=>?@[]^_{|}~`,
  `${LETTERS + DIGITS}!"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
  `${LETTERS + DIGITS}+/`,
  `${LOWER + DIGITS}!@#$%^&*(-_=+)`,
  `${DIGITS}abcdef`,
  LETTERS,
];

/** Settings, code and sentences that name a secret. `§` is where it goes. */
const FORMS = [
  'DB_PASSWORD=§',
  'export JWT_SECRET_REFRESH=§',
  'docker run -e POSTGRES_PASSWORD=§ postgres',
  'SMTP_PASS_EU="§"',
  "client_secret = '§'",
  '{"password": "§", "port": 1}',
  'db:\n  password: §\n  host: db',
  'spring.mail.password=§',
  'apiKey: §',
  '- name: REDIS_PASSWORD\n  value: §',
  'tool --password § --verbose',
  'the password for staging is §',
];

/** A password of 12 to 32 characters as a generator would make it, and a text that gives it a secret's name. */
export function namedPassword(random: () => number): { password: string; text: string } {
  const pick = (from: string | string[]) => from[Math.floor(random() * from.length)];
  const form = pick(FORMS);
  const quote = /(["'])§/.exec(form)?.[1];
  const alphabet = quote ? pick(ALPHABETS).replace(quote, '').replace('\\', '') : pick(ALPHABETS);
  const password = Array.from({ length: 12 + Math.floor(random() * 21) }, () => pick(alphabet)).join('');
  return { password, text: form.replace('§', () => password) };
}

/** Whether any five characters in a row of a secret are left. */
export function survives(secret: string, scrubbed: string): boolean {
  const rest = scrubbed.replaceAll('[redacted]', '\n');
  for (let at = 0; at + 5 <= secret.length; at++) if (rest.includes(secret.slice(at, at + 5))) return true;
  return false;
}
