import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import { scrub } from '../../sidecar/text/scrub';
import { dataPath } from '../support/data';

const files = readdirSync(dataPath('transcripts'), { recursive: true, encoding: 'utf8' }).filter(
  (name) => /\.jsonl?$/.test(name) && !/(?:workspace|meta|projects)\.json$/.test(name),
);

const texts = (content): string[] =>
  typeof content === 'string' ? [content] : (content ?? []).flatMap((part) => part.text ?? []);
const unmarked = (parts: string[]) =>
  parts.filter((text) => !/^\s*(?:<[a-z_-]+>|\[Request interrupted|# AGENTS)/.test(text));

/**
 * The prompts in a file, found with none of the reader's code, and for Codex in the stream that the reader does not use.
 * `aside` is what the person typed outside a prompt: in the queue, as arguments, as an answer or as feedback, and
 * the plans that they approved.
 */
const ORACLES = {
  'claude-code': (records) => {
    const main = records.filter((record) => !record.isSidechain && !record.isMeta && !record.isCompactSummary);
    const users = main.filter((record) => record.type === 'user');
    const beforeRemove = (record, index, queue) => queue[index + 1]?.operation === 'remove' && record.content;
    return {
      prompts: users.map((record) => unmarked(texts(record.message.content)).join('\n')),
      aside: [
        ...main
          .filter((record) => record.type === 'queue-operation')
          .filter(beforeRemove)
          .flatMap((record) => unmarked(texts(record.content))),
        ...users.flatMap((record) => record.toolUseResult?.plan ?? []),
        ...users.flatMap(({ toolUseResult: result }) =>
          Object.entries(result?.answers ?? {}).map(([question, answer]) => {
            const { options } = result.questions.find((asked) => asked.question === question);
            const chosen = options.find(({ label }) => label === answer);
            return `${question}\n${answer}${chosen ? `: ${chosen.description}` : ''}`;
          }),
        ),
        ...users.flatMap(
          (record) => /<command-args>([^]+)<\/command-args>/.exec(texts(record.message.content).join(''))?.[1] ?? [],
        ),
        ...users.flatMap(
          (record) =>
            /^Error: The user doesn't.*(?:rejection|said):([^]+)/.exec(String(record.toolUseResult))?.[1] ?? [],
        ),
      ],
    };
  },
  codex: (records) => ({
    prompts: records
      .filter(({ type, payload }) => type === 'response_item' && payload.role === 'user')
      .map(({ payload }) => unmarked(texts(payload.content)).join('\n').split('## My request for Codex:').at(-1)),
  }),
  'copilot-chat': (records) => ({
    prompts: records
      .flatMap((record) => record.requests ?? record.v?.requests ?? (String(record.k) === 'requests' ? record.v : []))
      .map((request) => (request.confirmation ? '' : (request.message?.text ?? ''))),
  }),
  'gemini-cli': (records) => ({
    prompts: records
      .flatMap((record) => record.messages ?? record)
      .filter(({ type }) => type === 'user')
      .map(({ content }) =>
        texts(content)
          .join('')
          .replace(/<(\w+_context)>[^]*?<\/\1>/g, ''),
      ),
  }),
};

const tidy = (text: string) => scrub(text.replace(/\r\n?/g, '\n')).trim();

test.each(files)('%s has each typed message once, and nothing else under that role', async (name) => {
  const path = dataPath('transcripts', name);
  const raw = readFileSync(path, 'utf8');
  const records = (name.endsWith('.json') ? [raw] : raw.split('\n').filter((line) => line.trim())).map((line) =>
    JSON.parse(line),
  );
  const { prompts, aside = [] } = ORACLES[name.split(/[\\/]/)[0]](records);
  const { transcript, warnings } = await readTranscript({ path });
  const messages = transcript?.messages ?? [];
  expect(warnings).toEqual([]);

  // A command with no arguments starts a turn, but has no typed words.
  const typed = messages
    .filter(({ role, text, voices }) => role === 'user' && !(voices?.[0].voice === 'program' && /^\/\S+$/.test(text)))
    .map(({ text }) => text);
  for (const words of aside.map(tidy).filter(Boolean)) {
    const index = typed.findIndex((text) => text === words || text.replace(/^\/\S+ /, '') === words);
    expect(index, words).not.toBe(-1);
    typed.splice(index, 1);
  }
  expect(typed).toEqual(prompts.map(tidy).filter(Boolean));
  expect(new Set(messages.map(({ key }) => key)).size).toBe(messages.length);
  expect(messages.filter(({ role, text }) => role === 'tool' && text)).toEqual([]);
  expect(messages.map(({ text }) => text).join('\n')).not.toMatch(
    /CTX-|^hello-from-tool|MCP-RESULT|^<system-reminder>/m,
  );
});
