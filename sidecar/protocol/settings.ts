import * as z from 'zod';
import { checkpointSettings } from './checkpoints';
import { embedderSettings } from './embedder';
import { gatewaySettings } from './gateway';
import { syncSettings } from './sync';
import { recallSettings } from './recall-settings';
import { setting, whole } from './setting';

export const SETTINGS = {
  'seat.primary': setting(
    z.string().min(1),
    'none',
    'The distiller: a model\'s name, "agent:AGENT", "builtin" or "none"',
  ),
  'seat.secondary': setting(z.string().min(1), 'none', 'The distiller when the Primary seat is empty'),
  'walk.every': setting(whole(1, 50), 1, 'Walk a live conversation every N turns, from 1 to 50', true),
  'walk.quietSeconds': setting(whole(1, 86_400), 600, 'Walk what is waiting after this many quiet seconds, 1 to 86400'),
  'walk.tools': setting(
    z.array(z.string().min(1)),
    [],
    'Tools whose calls the distiller is shown, a list of names',
    true,
  ),
  'cap.usd': setting(z.number().min(0), 1, 'Most dollars a day for live walks, 0 or more'),
  'cap.requests': setting(whole(0), 200, 'Most requests a day for live walks on agents and unpriced models, 0 or more'),
  'cap.tokens': setting(
    whole(0),
    1_000_000,
    'Most tokens a day for live walks on agents and unpriced models, 0 or more',
  ),
  'ingest.order': setting(z.enum(['oldest', 'newest']), 'oldest', 'Where a run begins: "oldest" or "newest"'),
  'ingest.pauseSeconds': setting(z.number().min(0).max(3600), 0, 'Seconds between conversations in a run, 0 to 3600'),
  'ingest.budgetUsd': setting(z.number().min(0).nullable(), null, 'Most dollars for a run, or null for no limit', true),
  'ingest.budgetRequests': setting(
    whole(0).nullable(),
    null,
    'Most requests for a run on a model with no price, or null for no limit',
    true,
  ),
  ...recallSettings,
  ...embedderSettings,
  ...gatewaySettings,
  ...checkpointSettings,
  ...syncSettings,
  'sidecar.idleSeconds': setting(whole(1, 86_400), 300, 'Idle seconds before the sidecar exits, 1 to 86400'),
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { [Name in SettingName]: (typeof SETTINGS)[Name]['initial'] };
