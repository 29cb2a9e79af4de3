import { send } from '../gateway/client';
import { piecesOf } from '../gateway/upstream';
import { jsonLines } from '../support/conversations';
import { bodyOf, toolsOf } from './gateway-sessions';
import { printFirstBytes } from './gateway-stopwatch';
import { percentile, verdict } from './measure';

const NOTES = 1000;
const REQUEST_BYTES = 50_000;
const STREAMS = 100;
const HEADERS = { 'x-api-key': 'bench', 'content-type': 'application/json' };

const service = (index) => `service${(index % NOTES).toString(36)}x`;
const said = (role, text) => ({ role, content: [{ type: 'text', text }] });
const question = (index) => said('user', `Which port does the ${service(index)} worker listen on?`);
const toolRound = (id, output) => [
  { role: 'assistant', content: [{ type: 'tool_use', id, name: 'tool_1', input: { path: 'src/main.ts' } }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: output }] },
];

/** The shape of a coding agent's request: mostly tools, and here filled to size with one tool's output. */
function requestOf(history) {
  const body = (output) => JSON.stringify(bodyOf('messages', history(output), { tools: toolsOf(24), stream: true }));
  const line = 'const total = items.reduce((sum, item) => sum + item.price, 0);\n';
  return Buffer.from(body(line.repeat((REQUEST_BYTES - body('').length) / (line.length + 1))));
}

/** Made-up requests in a larger store, where every new prompt recalls a note. */
export async function firstByte({ box, upstream, url, call, watch }, rounds) {
  const notes = Array.from({ length: NOTES }, (_, index) => ({
    name: `${service(index)}-port`,
    body: `The ${service(index)} worker listens on port ${7000 + index}.`,
  }));
  await box.data(['import', box.write('notes.jsonl', jsonLines(notes))]);
  const kinds = { 'a tool result': [], 'a new prompt': [] };
  upstream.answer = () => ({});
  for (let round = 0; round < rounds * 1.5; round++) {
    const opening = (output) => [question(2 * round), ...toolRound(`call_${round}`, output)];
    await send(`${url}/v1/messages`, bodyOf('messages', opening('').slice(0, 1)), { headers: HEADERS });
    const bodies = [
      requestOf(opening),
      requestOf((output) => [...opening(output), said('assistant', 'Done.'), question(2 * round + 1)]),
    ];
    for (const [index, samples] of Object.values(kinds).entries()) {
      const { times, sent } = await watch.time('/v1/messages', bodies[index], HEADERS);
      if (!sent.raw.includes(`port ${7000 + ((2 * round + index) % NOTES)}`))
        throw new Error('A request went without its note.');
      if (round >= rounds / 2) samples.push(times);
    }
  }

  printFirstBytes(`on a made-up 50 kB request, with ${NOTES} notes`, kinds);
  const { recalls } = await call('recall/log', { limit: rounds });
  console.log(
    `The recall itself, which hooks wait for too, takes ${percentile(
      recalls.map(({ elapsedMs }) => elapsedMs),
      0.5,
    )} ms of a new prompt's time.`,
  );
}

/** No stream begins until all are open, and then their events are interleaved. Each echoes what the upstream was sent. */
export async function concurrency({ upstream, url, call }) {
  const open = [];
  upstream.answer = ({ body }, response) => {
    if (open.push({ response, pieces: piecesOf('chat', { text: body.messages[0].content }, true) }) < STREAMS) return;
    for (const at of open[0].pieces.keys()) for (const one of open) one.response.write(one.pieces[at]);
    for (const one of open) one.response.end();
  };
  const prompts = Array.from({ length: STREAMS }, (_, index) => question(index).content[0].text);
  const answers = await Promise.all(
    prompts.map((content) =>
      send(`${url}/chat/completions`, { stream: true, messages: [{ role: 'user', content }] }, { headers: HEADERS }),
    ),
  );
  const sent = upstream.requests.splice(0).map(({ body }) => body.messages[0].content);
  const intact = prompts.filter((prompt, index) => {
    const text = sent.find((one) => one.startsWith(prompt));
    return text?.includes(`port ${7000 + index}`) && answers[index].text === piecesOf('chat', { text }, true).join('');
  }).length;
  const { fallbacks } = (await call('gateway/usage')).total;
  console.log(
    `${intact} of ${STREAMS} concurrent streams came back whole, each with its own note (${fallbacks} fallbacks): ${verdict(intact === STREAMS)}`,
  );
}
