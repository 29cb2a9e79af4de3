export const GATEWAY_TABLES = { memory: '', machine: '' };
