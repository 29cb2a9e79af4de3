export async function recall() {}
