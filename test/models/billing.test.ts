import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { totalTokens, type Bill } from '../../sidecar/protocol/bill';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { modelDistiller } from '../../sidecar/walker/model';
import { scratchFolder } from '../support/scratch';
import { notesReply } from '../support/scripted-model';
import { NOTE, openModels, PROTOCOLS, request, withModel } from './fixture';

const PRICED = { priceIn: 2, priceOut: 10 };
const DAY_MS = 24 * 3_600_000;
const live = { purpose: 'live' } as const;

describe('tokens', () => {
  test.each(PROTOCOLS)('are each counted once over %s', async (protocol) => {
    const usage = { input: 1000, cached: 4000, output: 200, thinking: 300 };
    const { distil, total } = await withModel({ protocol, ...PRICED, priceCached: 0.5 }, [{ usage }]);
    await distil();
    expect(total()).toMatchObject({ calls: 1, tokens: usage, usd: expect.closeTo(0.009, 9), estimated: false });
  });

  const counts = { prompt_tokens: 100, completion_tokens: 50 };
  const reasoning = { completion_tokens_details: { reasoning_tokens: 30 } };
  test.each([
    ["DeepSeek's cache hits", { ...counts, prompt_cache_hit_tokens: 64 }, [36, 64, 50, 0]],
    ['reasoning inside the completion', { ...counts, ...reasoning, total_tokens: 150 }, [100, 0, 20, 30]],
    ['reasoning beside the completion', { ...counts, ...reasoning, total_tokens: 180 }, [100, 0, 50, 30]],
    ['reasoning that only the total shows', { ...counts, total_tokens: 190 }, [100, 0, 50, 40]],
    ['details that are null', { ...counts, prompt_tokens_details: null, cost: 'free' }, [100, 0, 50, 0]],
  ])('are read from %s', async (_, rawUsage, [input, cached, output, thinking]) => {
    const { distil, total } = await withModel({}, [{ rawUsage }]);
    await distil();
    expect(total().tokens).toEqual({ input, cached, output, thinking });
  });

  test.each(PROTOCOLS)('are estimated and labelled when %s reports none', async (protocol) => {
    const text = `<think>${'Let me see. '.repeat(50)}</think>${notesReply(NOTE)}`;
    const { server, distil, total } = await withModel({ protocol }, [{ text, usage: null }]);
    await distil();
    const { tokens, estimated } = total();
    expect(estimated).toBe(true);
    expect(tokens.input).toBeGreaterThan(server.requests[0].system.length / 5);
    expect(tokens.output).toBeGreaterThan(10);
    expect(tokens.thinking).toBeGreaterThan(3 * tokens.output);
  });
});

describe('prices', () => {
  const usage = { input: 100_000, output: 1000 };
  const listed = { preset: 'openai', model: 'gpt-4o-mini' } as const;

  test.each([
    ["the provider's cost first", { ...listed, ...PRICED }, { ...usage, usd: 0.07 }, 0.07],
    ['a reported cost of nothing too', { ...listed, ...PRICED }, { ...usage, usd: 0 }, 0],
    ["then the model's own", { ...listed, ...PRICED }, usage, 0.21],
    ['then the catalogue', listed, usage, 0.0156],
  ])('come from %s', async (_, fields, reported, usd) => {
    const { distil, total } = await withModel(fields, [{ usage: reported }]);
    await distil();
    expect(total().usd).toBeCloseTo(usd, 9);
  });

  test.each([{ model: 'gpt-4o-mini' }, { preset: 'ollama', model: 'gpt-4o-mini' }, { preset: 'openai' }] as const)(
    'are absent for %o on a local server',
    async (fields) => {
      const { distil, total } = await withModel(fields);
      await distil();
      expect(total()).toMatchObject({ usd: null, unpricedCalls: 1, tokens: { input: 100 } });
    },
  );

  test("include the provider's share when OpenRouter used the person's own key", async () => {
    const rawUsage = {
      prompt_tokens: 9,
      completion_tokens: 9,
      cost: 0.01,
      cost_details: { upstream_inference_cost: 0.2 },
    };
    const { distil, total } = await withModel({}, [{ rawUsage }, { rawUsage: { ...rawUsage, is_byok: true } }]);
    await distil();
    expect(total().usd).toBeCloseTo(0.01, 9);
    await distil();
    expect(total().usd).toBeCloseTo(0.22, 9);
  });

  test("charge Anthropic's cache writes at their own rate", async () => {
    const rawUsage = { input_tokens: 1000, cache_creation_input_tokens: 2000, output_tokens: 100 };
    const { distil, total } = await withModel({ preset: 'anthropic', model: 'claude-haiku-4-5' }, [{ rawUsage }]);
    await distil();
    expect(total()).toMatchObject({ tokens: { input: 3000, cached: 0 }, usd: expect.closeTo(0.004, 9) });
  });
});

describe('the bill', () => {
  test('can be estimated without a call', async () => {
    const { server, models } = await withModel(PRICED);
    const { tokens, ...bill } = (await modelDistiller(models, 'm')).estimate(request());
    expect(tokens.input).toBeGreaterThan(500);
    expect(bill).toEqual({ calls: 1, estimated: true, usd: (tokens.input * 2 + tokens.output * 10) / 1e6 });
    expect(server.requests).toEqual([]);
  });

  test('counts a refusal as a call with no tokens, and an unreadable reply in full', async () => {
    const { server, distil, total } = await withModel(PRICED, [{ status: 401 }]);
    await expect(distil()).rejects.toMatchObject({ code: 'model-login' });
    expect(total()).toMatchObject({ calls: 1, tokens: { input: 0, output: 0 }, usd: 0, estimated: false });
    server.script('Sorry?');
    await expect(distil()).rejects.toMatchObject({ code: 'bad-model-output' });
    expect(total()).toMatchObject({ calls: 3, tokens: { input: 200, output: 40 } });
  });

  test.each(PROTOCOLS)('ticks as %s streams, and keeps what an abandoned call used', async (protocol) => {
    const steps = [{ status: 429 }, { text: notesReply(NOTE), thinking: 'Hmm. '.repeat(9), hang: 'midway' as const }];
    const { server, models, distil } = await withModel({ protocol, ...PRICED }, steps);
    const bills: Bill[] = [];
    const cancel = new AbortController();
    const call = distil({ purpose: 'run', run: 'r1', signal: cancel.signal, onBill: (bill) => bills.push(bill) });
    await expect.poll(() => new Set(bills.map(({ tokens }) => tokens.output)).size).toBeGreaterThan(2);
    expect(models.billOfRun('r1')).toEqual(bills.at(-1));

    cancel.abort();
    await expect(call).rejects.toMatchObject({ code: 'cancelled' });
    const bill = models.billOfRun('r1');
    expect(bill).toEqual(bills.at(-1));
    expect(bill).toMatchObject({ calls: 2, estimated: true });
    expect(Math.min(bill.tokens.input, bill.tokens.output, bill.tokens.thinking, bill.usd ?? 0)).toBeGreaterThan(0);
    expect(models.billOfRun('r2').calls).toBe(0);
    await expect.poll(() => server.requests[1].abandoned).toBe(true);
  });

  test('holds the reservation of a call that a crash cut short', async () => {
    const { server, distil, home } = await withModel(PRICED, [{ hang: true }]);
    let reserved: Bill | undefined;
    const call = distil({ purpose: 'run', run: 'r1', admit: (reserve) => (reserved = reserve) });
    await expect.poll(server.hanging).toBe(1);
    const crashed = scratchFolder();
    cpSync(home, crashed, { recursive: true, filter: (path) => !/lock[^/\\]*$/.test(path) });
    server.release();
    await call;
    expect((await openModels({}, crashed)).models.billOfRun('r1')).toEqual(reserved);
  });

  test('calls admit before each attempt, and makes none that is refused', async () => {
    const { server, distil, total } = await withModel({}, [{ status: 500 }]);
    const admit = () => {
      if (server.requests.length > 0) throw new WaymarkError('budget-reached', 'Spent.');
    };
    await expect(distil({ admit })).rejects.toMatchObject({ code: 'budget-reached' });
    expect([server.requests.length, total().calls]).toEqual([1, 1]);
  });

  test('is summed by day, project and model', async () => {
    const { server, models, distil, clock } = await withModel(PRICED);
    await models.add({ name: 'free', baseUrl: server.url, model: 'x' });
    await distil({ project: 'shop' });
    clock.now += DAY_MS;
    await distil({ project: 'blog' });
    await distil({ project: 'blog' }, {}, 'free');
    const usd = expect.closeTo(0.0004, 9);
    expect(models.usage()).toMatchObject({
      total: { calls: 3, unpricedCalls: 1 },
      days: [
        { day: '2026-03-04', calls: 1, usd },
        { day: '2026-03-05', calls: 2, usd },
      ],
      projects: [
        { project: 'blog', calls: 2 },
        { project: 'shop', calls: 1 },
      ],
      models: [
        { model: 'free', usd: null },
        { model: 'm', calls: 2 },
      ],
    });
    expect(models.usage(1)).toMatchObject({ since: '2026-03-05', total: { calls: 2 } });
  });
});

describe('the daily cap', () => {
  const capped = { code: 'cap-reached' };

  test('is a dollar by default, holds across a restart, and starts afresh the next day', async () => {
    const first = await withModel(PRICED, [{ usage: { input: 300_000 } }]);
    await first.distil(live);
    expect(first.models.capState().reached).toBe(false);
    await first.distil(live);
    first.close();

    const { distil, models, clock } = await openModels({}, first.home);
    expect(models.capState()).toMatchObject({ reached: true, usd: { cap: 1 } });
    await expect(distil(live)).rejects.toMatchObject({
      message: expect.stringContaining('daily cap of $1 '),
      fix: { action: 'change-setting', setting: 'cap.usd' },
    });
    expect(first.server.requests).toHaveLength(2);
    clock.now += DAY_MS;
    await distil(live);
    expect(first.server.requests).toHaveLength(3);
  });

  test('neither counts nor stops calls that the user starts', async () => {
    const { distil, models, settings, total } = await withModel(PRICED);
    settings.set('cap.usd', 0);
    await distil({ purpose: 'run' });
    await distil({ purpose: 'explicit' });
    expect([total().calls, models.capState().usd.used]).toEqual([2, 0]);
    await expect(distil(live)).rejects.toMatchObject(capped);
    expect(models.capState().reached).toBe(true);
    settings.set('cap.usd', 1);
    expect(models.capState().reached).toBe(false);
  });

  test('counts calls in flight', async () => {
    const { server, distil, models, settings } = await withModel(PRICED, [{ hang: true }]);
    const first = distil(live);
    await expect.poll(server.hanging).toBe(1);
    settings.set('cap.usd', models.capState().usd.used * 1.5);
    await expect(distil(live)).rejects.toMatchObject(capped);
    server.script({});
    server.release();
    await first;
    await expect(distil(live)).resolves.toMatchObject({ kind: 'notes' });
  });

  test('limits the requests of an unpriced model, retries included', async () => {
    const { server, distil, settings } = await withModel({}, [{ status: 500 }]);
    settings.set('cap.requests', 2);
    await expect(distil(live)).rejects.toHaveProperty('fix.setting', 'cap.requests');
    expect(server.requests).toHaveLength(2);
  });

  test('limits the tokens of an unpriced model, and not those of a priced one', async () => {
    const { distil, models, total } = await withModel({}, [{ usage: { input: 999_000 } }]);
    await distil(live);
    await expect(distil(live)).rejects.toHaveProperty('fix.setting', 'cap.tokens');
    await models.edit({ name: 'm', priceIn: 0, priceOut: 0 });
    await distil(live);
    expect(totalTokens(total().tokens)).toBeGreaterThan(1_000_000);
  });

  test('holds a model with no price on file to the costs that its provider reports', async () => {
    const { distil } = await withModel({}, [{ usage: { usd: 0.6 } }]);
    await distil(live);
    await expect(distil(live)).rejects.toHaveProperty('fix.setting', 'cap.usd');
  });
});
