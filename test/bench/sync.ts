export const sync = async () => undefined;
