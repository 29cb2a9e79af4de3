import type { Host } from '../host';

export const registerChat: (host: Host) => void = () => undefined;
