import { afterEach, describe, expect, test, vi } from 'vitest';
import { notesReply, scriptedModel, type Reply } from '../support/scripted-model';
import { KEY, NOTE, openModels, PROTOCOLS, withModel } from './fixture';

const filed = { kind: 'notes', notes: [NOTE] };

afterEach(() => vi.unstubAllEnvs());

describe.each(PROTOCOLS)('the %s protocol', (protocol) => {
  test('streams a reply, with the key and the own-call header, and no tools', async () => {
    const { server, distil } = await withModel({ protocol, key: KEY }, [notesReply(NOTE)]);
    expect(await distil()).toMatchObject(filed);
    const [{ path, headers, body }] = server.requests;
    expect(path).toBe(protocol === 'openai' ? '/v1/chat/completions' : '/v1/messages');
    expect(headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'x-waymark-call': '1' });
    expect(body).toMatchObject({ model: 'small-1', stream: true });
    expect(body).not.toHaveProperty('tools');
  });

  test("takes no key, address or header from the sidecar's environment", async () => {
    const other = await scriptedModel();
    for (const prefix of ['OPENAI', 'ANTHROPIC']) {
      for (const name of ['API_KEY', 'AUTH_TOKEN', 'ADMIN_KEY', 'ORG_ID']) vi.stubEnv(`${prefix}_${name}`, 'ambient');
      vi.stubEnv(`${prefix}_CUSTOM_HEADERS`, 'x-extra: ambient');
      vi.stubEnv(`${prefix}_BASE_URL`, other.url);
    }
    const { server, distil } = await withModel({ protocol });
    await distil();
    const [{ headers }] = server.requests;
    expect(JSON.stringify(headers)).not.toContain('ambient');
    expect(headers.authorization ?? headers['x-api-key']).toBeUndefined();
    expect(other.requests).toEqual([]);
    expect(process.env.OPENAI_API_KEY).toBe('ambient');
  });

  test.each([{}, { 'content-type': 'text/plain' }])('reads a server that ignores stream (%o)', async (headers) => {
    const { distil, total } = await withModel({ protocol }, [{ text: notesReply(NOTE), whole: true, headers }]);
    expect(await distil()).toMatchObject(filed);
    expect(total()).toMatchObject({ tokens: { input: 100, output: 20 }, estimated: false });
  });

  test('reads a stream under the wrong content type', async () => {
    const headers = { 'content-type': 'application/json' };
    const { distil } = await withModel({ protocol }, [{ text: notesReply(NOTE), headers }]);
    expect(await distil()).toMatchObject(filed);
  });

  test.each<[string, Reply]>([
    ['a rate limit', { status: 429 }],
    ['a server error', { status: 503 }],
    ['an overload', { status: 529, error: 'Overloaded' }],
    ['an error inside the stream', { text: '{"no', error: 'Overloaded' }],
    ['a broken connection', { text: '{"no', drop: true }],
  ])('tries again after %s, and bills both attempts', async (_, failure) => {
    const { distil, total } = await withModel({ protocol }, [failure, notesReply(NOTE)]);
    expect(await distil()).toMatchObject(filed);
    expect(total().calls).toBe(2);
  });

  test.each<[Reply, string, number]>([
    [{ status: 401 }, 'model-login', 1],
    [{ status: 403 }, 'model-login', 1],
    [{ status: 402 }, 'model-quota', 1],
    [{ status: 429, error: { error: { code: 'insufficient_quota', message: 'No more' } } }, 'model-quota', 1],
    [{ status: 400, error: 'Your credit balance is too low' }, 'model-quota', 1],
    [{ status: 429 }, 'model-quota', 3],
    [{ status: 429, headers: { 'retry-after': '3600' } }, 'model-quota', 1],
    [{ status: 429, headers: { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' } }, 'model-quota', 1],
    [{ status: 500 }, 'model-server', 3],
    [{ status: 404, error: 'No such model' }, 'model-rejected', 1],
    [{ status: 413 }, 'model-context', 1],
    [{ status: 400, error: 'prompt is too long: 9001 tokens > 8192 maximum' }, 'model-context', 1],
    [{ status: 400, error: { message: "This model's maximum context length is 4096 tokens" } }, 'model-context', 1],
    [{ status: 400, error: { error: { type: 'exceed_context_size_error', message: 'No' } } }, 'model-context', 1],
    [{ drop: true }, 'model-network', 3],
  ])('%j ends as %s after %i attempts', async (reply, code, attempts) => {
    const { server, distil, total } = await withModel({ protocol }, [reply]);
    await expect(distil()).rejects.toMatchObject({ code, message: expect.stringContaining('"m"') });
    expect(server.requests).toHaveLength(attempts);
    expect(total().calls).toBe(attempts);
  });

  test('waits as Retry-After says, in place of its own backoff', async () => {
    const steps = [{ status: 429, headers: { 'retry-after': '0.01' } }, notesReply(NOTE)];
    const { distil } = await withModel({ protocol }, steps, { backoffMs: [3_600_000] });
    expect(await distil()).toMatchObject(filed);
  });

  test('can be cancelled while it waits to try again', async () => {
    const { server, distil, total } = await withModel({ protocol }, [
      { status: 429, headers: { 'retry-after': '59' } },
    ]);
    const cancel = new AbortController();
    const onBill = ({ tokens }) => tokens.input === 0 && setImmediate(() => cancel.abort());
    await expect(distil({ signal: cancel.signal, onBill })).rejects.toMatchObject({ code: 'cancelled' });
    expect([server.requests.length, total().calls]).toEqual([1, 1]);
  });

  test.each([true, 'midway'] as const)('gives up on silence (hang: %s)', async (hang) => {
    const { distil, total } = await withModel({ protocol }, [{ hang }], { silenceMs: 50 });
    await expect(distil()).rejects.toMatchObject({ code: 'model-timeout' });
    expect(total().calls).toBe(3);
  });

  test('ends a whole call at its deadline', async () => {
    const { distil } = await withModel({ protocol }, [{ hang: 'midway' }], { callMs: 200 });
    await expect(distil()).rejects.toMatchObject({
      code: 'model-timeout',
      message: expect.stringContaining('did not finish'),
    });
  });

  test('says so when nothing is listening, and bills no tokens', async () => {
    const { server, distil, total } = await withModel({ protocol });
    await server.close();
    await expect(distil()).rejects.toThrow(/could not be reached at http.*ECONNREFUSED/);
    expect(total().tokens.input).toBe(0);
  });

  test('does not follow a redirect', async () => {
    const other = await scriptedModel();
    const { distil } = await withModel({ protocol, key: KEY }, [{ status: 307, headers: { location: other.url } }]);
    await expect(distil()).rejects.toMatchObject({ code: 'model-rejected' });
    expect(other.requests).toEqual([]);
  });

  test.each([KEY, `${KEY.slice(0, 3)}*****${KEY.slice(-4)}`, KEY.slice(5, 15), btoa(KEY)])(
    'repeats what a server said, but not the key that it echoed as %s',
    async (echo) => {
      const { distil } = await withModel({ protocol, key: KEY }, [{ status: 403, error: `Token ${echo} is barred` }]);
      await expect(distil()).rejects.toThrow('HTTP 403: Token [key] is barred');
    },
  );

  test('keeps an echoed request out of the error, and an echoed key out of the notes', async () => {
    const { server, distil } = await withModel({ protocol, key: KEY }, [
      (seen) => ({ status: 404, error: seen.newTurns }),
    ]);
    await expect(distil()).rejects.toThrow('rejected the request (HTTP 404).');
    server.script(notesReply({ name: 'echo', body: `It sent ${KEY}` }));
    expect(await distil()).toMatchObject({ notes: [{ body: 'It sent [key]' }] });
  });

  test('gives up on a request that no dialect makes acceptable, and learns nothing from it', async () => {
    const { server, distil } = await withModel({ protocol }, [{ status: 400, error: 'Something is off' }]);
    await expect(distil()).rejects.toMatchObject({ code: 'model-rejected' });
    expect(server.requests.length).toBeLessThanOrEqual(3);
    server.script({});
    await distil();
    expect(JSON.stringify(server.requests.at(-1)?.body)).toContain('json_schema');
  });

  test('asks for less output when the limit is refused', async () => {
    const { server, distil } = await withModel({ protocol, contextTokens: 200_000 }, [
      ({ body }) => (Number(body.max_tokens) > 4096 ? { status: 400, error: 'max_tokens: at most 4096' } : {}),
    ]);
    await distil();
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([8192, 4096]);
  });
});

describe('dialects', () => {
  const formatOf = ({ body }) => body.response_format?.type;

  test('falls back from a schema to JSON mode to plain text, and remembers across a restart', async () => {
    const first = await withModel({}, [
      (seen) => (formatOf(seen) ? { status: 400, error: 'response_format is not available' } : notesReply(NOTE)),
    ]);
    expect(await first.distil()).toMatchObject(filed);
    first.close();
    const { distil, models } = await openModels({}, first.home);
    await distil();
    expect(first.server.requests.map(formatOf)).toEqual(['json_schema', 'json_object', undefined, undefined]);

    await models.edit({ name: 'm', model: 'another' });
    await distil();
    expect(formatOf(first.server.requests[4])).toBe('json_schema');
  });

  test.each([
    ['max_tokens', "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
    ['temperature', "'temperature' does not support 0.2 with this model."],
    ['stream_options', { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] }],
  ])('does without %s where it is refused, and keeps the schema', async (field, error) => {
    const { server, distil } = await withModel({}, [({ body }) => (field in body ? { status: 400, error } : {})]);
    await distil();
    await distil();
    expect(server.requests.map(formatOf)).toEqual(['json_schema', 'json_schema', 'json_schema']);
    const { body } = server.requests[2];
    expect(body.max_tokens ?? body.max_completion_tokens).toBeGreaterThan(0);
  });

  test('asks for less output when the limit itself makes the request too large', async () => {
    const refusal = { status: 413, error: 'Request too large on tokens per minute: Limit 8000, Requested 9500' };
    const { distil } = await withModel({ contextTokens: 131_072 }, [
      ({ body }) => (Number(body.max_tokens) > 6000 ? refusal : notesReply(NOTE)),
    ]);
    expect(await distil()).toMatchObject(filed);
  });

  test('marks the instructions for the Anthropic cache, and drops a schema that is refused', async () => {
    const { server, distil } = await withModel({ protocol: 'anthropic', key: KEY }, [
      ({ body }) => (body.output_config ? { status: 400, error: 'output_config: Extra inputs are not permitted' } : {}),
    ]);
    await distil();
    expect(server.requests).toHaveLength(2);
    expect(server.requests[1].body.system).toMatchObject([{ cache_control: { type: 'ephemeral' } }]);
    expect(server.requests[1].headers['x-api-key']).toBe(KEY);
  });
});
