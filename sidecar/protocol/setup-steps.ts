/** This file has no imports, so a thin client can use the values. */

/** The steps of `waymark setup` and of the editor's walkthrough, in order. */
export const SETUP_STEPS = ['consent', 'found', 'distiller', 'preview', 'history', 'agents', 'briefing'] as const;
export type SetupStep = (typeof SETUP_STEPS)[number];

/** The budget for work that was not asked about because it was free. A conversation may have grown since. */
export const NO_CALLS = { budgetRequests: 0 };
