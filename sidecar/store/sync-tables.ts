export const SYNC_TABLES = { memory: '', machine: '' };
