import type { ErrorCode } from './errors';

/** Failures that last until the person acts. */
const NEEDS_PERSON: readonly ErrorCode[] = ['model-login', 'agent-unusable'];
/** Failures that may pass by themselves. */
const PASSING: readonly ErrorCode[] = ['model-quota', 'model-network', 'model-timeout', 'model-server'];

export const needsPerson = (code: ErrorCode) => NEEDS_PERSON.includes(code);

/** Whether a failure lies with the model, so that any other request would have met it too. */
export const isModelFault = (code: ErrorCode) => needsPerson(code) || PASSING.includes(code);
