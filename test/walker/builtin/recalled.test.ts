import { expect, test } from 'vitest';
import { claudeSession } from '../../support/conversations';
import { waymark } from '../../support/waymark';

async function project() {
  const box = waymark();
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  const say = (day: number, prompt: string) => claudeSession(box, { date: `2026-03-0${day}T10:00:00Z` }).turn(prompt);
  const block = async (query: string) => (await box.data(['inject', '--start', '--query', query])).block;
  return { ...box, say, block };
}

test.each(['oldest', 'newest'])(
  'a withdrawn or questioned rule is not given alone, filing the %s first',
  async (order) => {
    const box = await project();
    box.say(1, 'Always use zod for request validation. Never use default exports. We use Postgres 15.');
    box.say(2, 'forget the zod rule');
    box.say(3, 'default exports are fine now');
    box.say(4, 'We moved to Postgres 16.');
    await box.data(['ingest', '--order', order]);

    const block = await box.block('validate the request, and store it in Postgres');
    expect(block).not.toMatch(/zod|Postgres 15/);
    expect(block).toMatch(/Never use default exports.*default exports are fine now/);
    expect((await box.data(['list'])).notes.map(({ body }) => body)).toContain('We moved to Postgres 16.');
  },
);

test("after a change of package manager, the old one's install command is not recalled", async () => {
  const box = await project();
  const old = { name: 'install-command', body: 'Install the dependencies with `pnpm install`.', kind: 'procedure' };
  await box.data(['import', '-'], {
    input: JSON.stringify({ ...old, author: 'walker', date: '2026-02-01T10:00:00Z' }),
  });
  box.say(1, 'from now on use npm, not pnpm');
  await box.data(['ingest']);

  const block = await box.block('how do I install the dependencies?');
  expect(block).toContain('Use npm, not pnpm');
  expect(block).not.toContain('pnpm install');
});
