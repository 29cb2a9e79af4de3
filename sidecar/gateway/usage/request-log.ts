import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { localDay } from '../../models/billing/local-day';
import type { GatewayTotals, GatewayUsage } from '../../protocol/gateway';
import { makePrivateFolder, OWNER_ONLY_FILE, readIfPresent, renameFile } from '../../system/files';
import { parseJson } from '../../system/json';

/** The log rotates at this size, and keeps one earlier file. */
const FILE_LIMIT_BYTES = 4 * 1024 * 1024;
const MISSES_SHOWN = 20;

const RequestRecord = z.object({
  at: z.iso.datetime(),
  project: z.string(),
  model: z.string(),
  conversation: z.string().optional(),
  tokens: z.object({ input: z.number(), cached: z.number(), written: z.number() }).optional(),
  reused: z.boolean().optional(),
  miss: z
    .union([
      z.object({ cause: z.enum(['memory-off', 'forgotten']) }),
      z.object({ cause: z.literal('fallback'), code: z.string() }),
      z.object({ cause: z.literal('prefix'), where: z.string() }),
      z.object({ cause: z.literal('gap'), seconds: z.number() }),
    ])
    .optional(),
});
/** One request for a model's reply. It holds no text and no key. */
export type RequestRecord = z.infer<typeof RequestRecord>;

/** The on-disk log of the gateway's requests, from which cache hit rates and misses are reported. */
export class RequestLog {
  private readonly latest: string;
  private readonly earlier: string;

  constructor(private readonly folder: string) {
    this.latest = join(folder, 'requests.jsonl');
    this.earlier = join(folder, 'earlier-requests.jsonl');
  }

  append(entry: RequestRecord): void {
    const size = statSync(this.latest, { throwIfNoEntry: false })?.size;
    if (size === undefined) makePrivateFolder(this.folder);
    else if (size > FILE_LIMIT_BYTES) renameFile(this.latest, this.earlier);
    appendFileSync(this.latest, `\n${JSON.stringify(entry)}`, { mode: OWNER_ONLY_FILE });
  }

  /** Totals over the last `days` days, today included, or over the whole log. */
  usage(projectName: (project: string) => string, days?: number): GatewayUsage {
    const since = days === undefined ? '' : localDay(Date.now(), Math.min(days, 36_500) - 1);
    const entries = [this.earlier, this.latest]
      .flatMap((file) => readIfPresent(file)?.toString().split('\n') ?? [])
      .flatMap((line) => parseJson(line, RequestRecord) ?? [])
      .filter(({ at }) => localDay(Date.parse(at)) >= since);
    const groups = new Map<string, { project: string; model: string; requests: RequestRecord[] }>();
    for (const entry of entries) {
      const { project, model } = entry;
      const group = groups.get(`${project} ${model}`) ?? { project: projectName(project), model, requests: [] };
      groups.set(`${project} ${model}`, group);
      group.requests.push(entry);
    }
    return {
      total: totalOf(entries),
      models: [...groups.values()].map(({ requests, ...names }) => ({ ...names, ...totalOf(requests) })),
      misses: entries
        .flatMap(({ at, project, model, conversation, miss }) =>
          miss ? { at, project, model, conversation, ...miss } : [],
        )
        .slice(-MISSES_SHOWN)
        .reverse()
        .map((miss) => ({ ...miss, project: projectName(miss.project) })),
    };
  }
}

function totalOf(entries: readonly RequestRecord[]): GatewayTotals {
  const sum = (of: (entry: RequestRecord) => number | boolean | undefined) =>
    entries.reduce((total, entry) => total + Number(of(entry) ?? 0), 0);
  const input = sum(({ tokens }) => tokens?.input);
  const cached = sum(({ tokens }) => tokens?.cached);
  return {
    requests: entries.length,
    reused: sum(({ reused }) => reused),
    fallbacks: sum(({ miss }) => miss?.cause === 'fallback'),
    misses: sum(({ miss }) => miss !== undefined),
    input,
    cached,
    written: sum(({ tokens }) => tokens?.written),
    hitRate: input > 0 ? cached / input : null,
  };
}
