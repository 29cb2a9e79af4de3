import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';

/** Runs `waymark gateway` in a sandbox, and gives what it printed once it listens. */
export async function startGateway(box, upstream, args = [], options = {}) {
  const command = box.start(['gateway', '--upstream', upstream, '--json', ...args], options);
  const [line] = await once(createInterface({ input: command.child.stdout }), 'line');
  const { data, error } = JSON.parse(line);
  if (error) throw new Error(error.message);
  return { ...data, ...command, stop: () => (command.child.kill('SIGINT'), command.done) };
}

/** Sends exact bytes and headers, which `fetch` would not. A broken answer is given as far as it came. */
export function send(url, body, { headers = {}, method = 'POST', onData = () => {} } = {}) {
  return new Promise((resolve, reject) => {
    const call = request(url, { method, headers }, (answer) => {
      const chunks = [];
      answer.on('data', (chunk) => (chunks.push(chunk), onData(chunk, call)));
      answer.on('close', () => {
        const bytes = Buffer.concat(chunks);
        resolve({
          status: answer.statusCode,
          headers: answer.headers,
          bytes,
          text: bytes.toString(),
          whole: answer.complete,
        });
      });
    });
    call
      .on('error', reject)
      .end(body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
}

/** A request's blocks in the order that a provider's cache reads them, each with whether it has a breakpoint. */
export function blocksOf(body) {
  const listed = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
  const inMessage = ({ content, ...rest }) =>
    (listed(content).length > 0 ? listed(content) : [{}]).map((block) => ({ ...block, in: rest }));
  return [
    ...(body.tools ?? []),
    ...listed(body.system ?? body.instructions),
    ...(body.messages ?? body.input).flatMap(inMessage),
  ].map(({ cache_control, ...block }) => ({ text: JSON.stringify(block), marked: cache_control !== undefined }));
}

/** Whether a request begins with the whole of an earlier one. */
export function extendsRequest(later, earlier) {
  const blocks = blocksOf(later);
  return blocksOf(earlier).every(({ text }, at) => blocks[at]?.text === text);
}
