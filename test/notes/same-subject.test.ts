import { expect, test } from 'vitest';
import { claimsOf, restates, sameSubject, seemsToConflict, subjectOfNote } from '../../sidecar/notes/same-subject';

const subject = (name, body) => subjectOfNote({ name, body });

test('notes that disagree can share a subject, and filler words alone make none', () => {
  const retries = subject('webhook-retries', 'Failed webhooks are retried 3 times.');
  expect(sameSubject(retries, subject('delivery', 'Failed webhooks are never retried.'))).toBe(true);
  const [tabs, utc] = ['tabs', 'UTC'].map((thing) =>
    subject(thing, `In this project and repo, always prefer ${thing}.`),
  );
  expect(sameSubject(tabs, utc)).toBe(false);
});

test.each([
  ['Always use pnpm, not npm.', 'Use pnpm instead of npm.', true],
  ['Use pnpm, not npm.', 'Use npm, not pnpm.', false],
  ['The API server listens on local port 8000.', 'The API server listens on local port 9000.', false],
  ['Stop the server.', 'Never stop the server.', false],
])('"%s" restates "%s": %s', (text, original, expected) => {
  expect(restates(claimsOf(text), claimsOf(original))).toBe(expected);
});

test.each([
  ['We use Postgres 15.', 'We use Postgres 16.', true],
  ['Commit the lockfile.', "Don't commit the lockfile.", true],
  ['Use pnpm.', 'Use pnpm instead of npm.', false],
])('"%s" conflicts with "%s": %s', (carve, suggestion, expected) => {
  expect(seemsToConflict(carve, suggestion)).toBe(expected);
});
