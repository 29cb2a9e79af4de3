import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { proxySettings } from '../../sidecar/connect/proxy-settings';
import { proxyFor } from '../../sidecar/system/network';
import { notesReply, scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

function pipeTo(port, socket) {
  const onward = connect(port, '127.0.0.1');
  for (const end of [socket, onward]) end.on('error', () => end.destroy());
  socket.pipe(onward).pipe(socket);
}

/** A model at https://models.test, a name that only the company's proxy knows, with the company's own certificate. */
async function company(box) {
  const model = await scriptedModel(notesReply({ name: 'queue', body: 'Jobs use RabbitMQ.' }));
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.root, name));
  const subject = ['-subj', '/CN=models.test', '-addext', 'subjectAltName=DNS:models.test'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'ignore',
  });
  const modelPort = Number(new URL(model.url).port);
  const tlsPort = await listen(
    createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => pipeTo(modelPort, socket)),
  );
  const tunnels = [];
  const proxyPort = await listen(
    createServer().on('connect', ({ url, headers }, socket) => {
      tunnels.push(`${url} ${atob(headers['proxy-authorization'].slice(6))}`);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeTo(tlsPort, socket);
    }),
  );
  return { model, cert, tunnels, env: { HTTPS_PROXY: `http://ann:p%40ss@127.0.0.1:${proxyPort}` } };
}

test("models and the gateway are reached through a company's proxy, once its certificate is trusted", async () => {
  const box = waymark();
  const { model, cert, tunnels, env } = await company(box);
  const added = await box.run(['model', 'add', 'm', '--base-url', 'https://models.test/v1', '--model', 'm']);
  expect(added.stderr).toContain('no price on file');

  // The sidecar started without the proxy, and takes it from this command.
  const refused = await box.error(['model', 'test', 'm'], { env });
  expect(refused.message).toContain('certificate is not trusted');
  expect(model.requests).toEqual([]);

  await box.stop();
  const trusting = { env: { ...env, SSL_CERT_FILE: cert } };
  expect(await box.data(['model', 'test', 'm'], trusting)).toMatchObject({ notes: 1 });

  await box.data(['on']);
  const gateway = box.start(['gateway', '--upstream', 'https://models.test/v1', '--json'], trusting);
  onTestFinished(() => void gateway.child.kill());
  const { url } = JSON.parse((await once(gateway.child.stdout, 'data'))[0]).data;
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'Hi' }] });
  expect(await (await fetch(`${url}/chat/completions`, { method: 'POST', body })).text()).toContain('data:');
  expect(tunnels).toEqual(Array(3).fill('models.test:443 ann:p@ss'));
});

test('NO_PROXY and this machine are reached directly', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['https_proxy', 'http_proxy']) vi.stubEnv(name, 'http://proxy.test:3128');
  vi.stubEnv('no_proxy', '.corp.test');
  const urls = ['https://api.test', 'https://llm.corp.test', 'http://localhost:11434', 'http://[::1]:8080'];
  expect(urls.map(proxyFor)).toEqual(['http://proxy.test:3128', '', '', '']);
});

test("the editor's proxy comes before the environment's", () => {
  const env = { HTTPS_PROXY: 'shell.test:3128', NO_PROXY: 'a.test' };
  expect(proxySettings({})).toBeUndefined();
  expect(proxySettings(env)).toEqual({ https: 'http://shell.test:3128', http: '', bypass: 'a.test' });
  expect(proxySettings(env, { url: 'http://editor.test', bypass: ['b.test', 'c.test'] })).toEqual({
    https: 'http://editor.test',
    http: 'http://editor.test',
    bypass: 'b.test,c.test',
  });
});
