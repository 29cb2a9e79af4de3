export const gateway = async () => undefined;
