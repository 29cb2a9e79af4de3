import { describe, expect, test } from 'vitest';
import { notesFrom, openMemory, talk } from './memory';

const LOCKOUT = talk(
  'People are guessing passwords on the login form. Can lock_account slow them down?',
  "I'll lock an account after three failures, for an hour.",
  'Too harsh. Five failures, and fifteen minutes.',
  'Five and fifteen. Does that go for admins too?',
  'No, admins stay locked until support steps in.',
  'Settled: an account locks after 5 failed logins; the lock lifts after 15 minutes; admin accounts stay locked until support clears them.',
);

const SETTLED: [string, ReturnType<typeof talk>, RegExp[], RegExp?][] = [
  ['a recap', LOCKOUT, [/^Rule for `lock_account`: /, /5 failed logins/, /15 minutes/, /admin/], /three|hour/],
  [
    'a terse correction that the assistant says back',
    talk(
      'Thumbnails look blurry on phones.',
      "I'll render them at 200 pixels wide.",
      'no. 320, and leave gifs alone',
      'Got it: thumbnails are rendered 320 pixels wide, except GIFs, which keep their original size.',
    ),
    [/320 pixels/, /except GIFs/],
    /200/,
  ],
  [
    'a correction that the assistant says back as a plan',
    talk(
      'Shipping is charged on orders that should be free.',
      'I can make shipping free above 50 euros.',
      "It's not 50. Free from 75, after discounts, and never for pallets.",
      "Understood. I'll make shipping free from 75 euros after discounts, except for pallet orders.",
    ),
    [/75 euros after discounts/, /pallet/],
    /50/,
  ],
  [
    'a correction with no echo',
    talk(
      'The digest goes out at odd hours.',
      "I'll send it at midnight UTC.",
      'Wrong. Send the digest at 07:00 in the timezone of the recipient, only on weekdays.',
      'Done.',
    ),
    [/07:00/, /weekdays/],
    /midnight/,
  ],
  [
    'a recap in a list',
    talk(
      'How do we expire carts?',
      'Should guest carts and member carts expire alike?',
      'guests 2 days, members 30',
      '**Final rules:**\n- Guest carts expire after 2 days\n- Member carts expire after 30 days\n\nShall I implement it?',
    ),
    [/Guest carts expire after 2 days/, /30 days/],
    /implement/,
  ],
  [
    'a statement that the person then endorses',
    talk(
      'Refund totals are a cent off against the bank.',
      'I could round each line up.',
      'The bank rounds halves to even, and on the total.',
      'In that case refunds are rounded once, on the total, half to even, never per line.',
      "Yes, that's it.",
    ),
    [/half to even/, /never per line/],
  ],
  [
    'a yes to a recommendation',
    talk(
      'Where should uploads go?',
      'I recommend storing uploads in S3 with 7-day signed links. Sound good?',
      'yep',
      'On it.',
    ),
    [/^Store uploads in S3 with 7-day signed links\.$/],
  ],
  [
    'a numbered pick',
    talk(
      'How can we page the feed?',
      'Two options:\n1. Offset paging with a page number\n2. Cursor paging on the created_at column\nWhich one?',
      'option 2',
      'On it.',
    ),
    [/Cursor paging on the created_at column/],
    /Offset/,
  ],
  [
    'a tool picked by name',
    talk('Redis or Postgres for the job queue?', 'Postgres needs no new service.', 'Postgres it is.'),
    [/^Use Postgres for the job queue\.$/],
  ],
  [
    'a pick from a menu',
    talk(
      'Handle bad rows.',
      'How should bad rows be reported?\nSidecar file: Write them to rejects.csv',
      'Sidecar file',
    ),
    [/^How bad rows should be reported: Write them to rejects\.csv\.$/],
  ],
];

describe.each(SETTLED)('%s', (_, conversation, wanted, unwanted) => {
  test('gives one note that states the outcome', async () => {
    const notes = await notesFrom(conversation);
    expect(notes).toHaveLength(1);
    for (const pattern of wanted) expect(notes[0].body).toMatch(pattern);
    if (unwanted) expect(notes[0].body).not.toMatch(unwanted);
  });

  test('ends the same when walked turn by turn', async () => {
    const memory = openMemory();
    await memory.live(conversation);
    expect(memory.bodies()).toEqual((await notesFrom(conversation)).map((note) => note.body));
  });
});

test.each([
  ['a refused proposal', talk('Search is slow.', 'I recommend using Elasticsearch 8. OK?', 'No, too heavy.', 'Fair.')],
  ['an unanswered proposal', talk('Search is slow.', 'I recommend using Elasticsearch 8. OK?', 'Is CI green?', 'Yes.')],
  ['a yes to a chore', talk('Add a footer.', 'Added. Should we run the tests in ci.yml?', 'yes', 'They pass.')],
  [
    "the assistant's own advice",
    talk('Any tips on indexes?', 'Rule of thumb: always index foreign keys in big tables.'),
  ],
  [
    'a recap that the person throws out',
    talk(
      'Old invoices should be archived after some years.',
      'Decision: old invoices are archived after 2 years and deleted after 5 years.',
      "No, that's wrong. I'll ask legal.",
      'OK.',
    ),
  ],
])('%s is no note', async (_, conversation) => {
  const memory = openMemory();
  await memory.live(conversation);
  expect(memory.bodies()).toEqual([]);
  expect(await notesFrom(conversation)).toEqual([]);
});

describe.each(['ingest', 'live'] as const)('an amendment in a later conversation (%s)', (walk) => {
  test.each([
    [
      'announced',
      talk(
        'Small change to the lockout rule: support is drowning in calls about the lock.',
        'Shorter lock, or more tries?',
        'Shorter. Ten minutes.',
        'Amended: the lock on an account now lifts after 10 minutes.',
      ),
    ],
    ['in one sentence', talk('From now on the lock lifts after 10 minutes.', 'OK.')],
  ])('%s changes its part and keeps the rest', async (_, amendment) => {
    const memory = openMemory();
    await memory[walk](LOCKOUT);
    await memory[walk](amendment);
    expect(memory.bodies()).toHaveLength(1);
    const [body] = memory.bodies();
    for (const part of ['10 minutes', '5 failed logins', 'admin accounts']) expect(body).toContain(part);
    expect(body).not.toContain('15 minutes');
  });
});

test('a rule that is filed after its amendment keeps only what the amendment left alone', async () => {
  const memory = openMemory();
  await memory.ingest(
    talk(
      'Small change to the lockout rule: the lock on an account lifts too late.',
      'How long should it last?',
      'Ten minutes.',
      'Amended: the lock on an account now lifts after 10 minutes.',
    ),
  );
  for (const note of memory.notes.values()) note.date = '2026-05-01T00:00:00.000Z';
  await memory.ingest(LOCKOUT.map((message) => ({ ...message, at: '2026-04-01T00:00:00.000Z' })));
  const kept = memory.bodies().join(' ');
  for (const part of ['10 minutes', '5 failed logins', 'admin accounts']) expect(kept).toContain(part);
  expect(kept).not.toContain('15 minutes');
});
