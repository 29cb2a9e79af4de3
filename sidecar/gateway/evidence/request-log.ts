import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { dayOf } from '../../models/money/days';
import type { GatewayTotals, GatewayUsage } from '../../protocol/gateway';
import { makePrivateFolder, OWNER_ONLY_FILE, readIfPresent } from '../../system/files';
import { parseJson } from '../../system/json';

/** The log is two files of this size at most, the latest and the one before. */
const FILE_LIMIT_BYTES = 4 * 1024 * 1024;
const MISSES_SHOWN = 20;

const Entry = z.object({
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
export type Entry = z.infer<typeof Entry>;

export class RequestLog {
  private readonly latest: string;
  private readonly earlier: string;

  constructor(private readonly folder: string) {
    this.latest = join(folder, 'requests.jsonl');
    this.earlier = join(folder, 'earlier-requests.jsonl');
  }

  append(entry: Entry): void {
    const size = statSync(this.latest, { throwIfNoEntry: false })?.size;
    if (size === undefined) makePrivateFolder(this.folder);
    else if (size > FILE_LIMIT_BYTES) renameSync(this.latest, this.earlier);
    appendFileSync(this.latest, `\n${JSON.stringify(entry)}`, { mode: OWNER_ONLY_FILE });
  }

  /** `days` counts today. */
  usage(nameOf: (project: string) => string, days?: number): GatewayUsage {
    const since = days === undefined ? '' : dayOf(Date.now(), Math.min(days, 36_500) - 1);
    const entries = [this.earlier, this.latest]
      .flatMap((file) => readIfPresent(file)?.toString().split('\n') ?? [])
      .flatMap((line) => parseJson(line, Entry) ?? [])
      .filter(({ at }) => dayOf(Date.parse(at)) >= since);
    const groups = new Map<string, { project: string; model: string; its: Entry[] }>();
    for (const entry of entries) {
      const { project, model } = entry;
      const group = groups.get(`${project} ${model}`) ?? { project: nameOf(project), model, its: [] };
      groups.set(`${project} ${model}`, group);
      group.its.push(entry);
    }
    return {
      total: totalOf(entries),
      models: [...groups.values()].map(({ its, ...names }) => ({ ...names, ...totalOf(its) })),
      misses: entries
        .flatMap(({ at, project, model, conversation, miss }) =>
          miss ? { at, project, model, conversation, ...miss } : [],
        )
        .slice(-MISSES_SHOWN)
        .reverse()
        .map((miss) => ({ ...miss, project: nameOf(miss.project) })),
    };
  }
}

function totalOf(entries: readonly Entry[]): GatewayTotals {
  const sum = (of: (entry: Entry) => number | boolean | undefined) =>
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
