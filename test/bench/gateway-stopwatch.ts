import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '../gateway/client';
import { percentile, verdict } from './measure';

/** Lets the gateway store one exchange before the next request of any kind is timed. */
const PAUSE_MS = 15;

const BARE_PROXY = `
  const http = require('node:http');
  const server = http.createServer((request, response) => {
    const { method, url: path, headers } = request;
    request.pipe(http.request(process.argv[1], { method, path, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }));
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

/** Times the first byte of one request sent three ways in turn, so that a busy machine slows all three alike. */
export async function stopwatch({ box, upstream, url }) {
  const { origin } = new URL(upstream.url);
  const proxy = spawn(process.execPath, ['-e', BARE_PROXY, origin], { env: box.env });
  const bare = `http://127.0.0.1:${Number(await once(proxy.stdout, 'data'))}`;
  const ways = Object.entries({ direct: origin, bare, gateway: url });
  let turn = 0;
  return {
    /** Gives the times, and what the gateway sent upstream. */
    async time(path, body, headers) {
      const times = {};
      let sent;
      const first = turn++ % ways.length;
      for (const [way, base] of [...ways.slice(first), ...ways.slice(0, first)]) {
        await sleep(PAUSE_MS);
        const began = performance.now();
        await send(base + path, body, { headers, onData: () => (times[way] ??= performance.now() - began) });
        const request = upstream.requests.splice(0).at(-1);
        if (way === 'gateway') sent = request;
      }
      return { times, sent };
    },
    close: () => proxy.kill(),
  };
}

/** A row of medians for each kind of request. */
export function printFirstBytes(about, kinds) {
  console.log(`\nMedian time to first byte ${about}. The aim is to add at most 3 times what a bare proxy adds.`);
  const round = (value) => Number(value.toFixed(2));
  const rowOf = (samples) => {
    const [direct, bare, ours] = ['direct', 'bare', 'gateway'].map((way) =>
      percentile(
        samples.map((times) => times[way]),
        0.5,
      ),
    );
    const times = (ours - direct) / (bare - direct);
    return {
      requests: samples.length,
      'direct ms': round(direct),
      'bare proxy adds': round(bare - direct),
      'gateway adds': round(ours - direct),
      times: round(times),
      aim: verdict(times > 0 && times <= 3),
    };
  };
  const measured = Object.entries(kinds).filter(([, samples]) => samples.length > 0);
  console.table(Object.fromEntries(measured.map(([kind, samples]) => [kind, rowOf(samples)])));
}
