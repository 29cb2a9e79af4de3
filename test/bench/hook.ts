export async function hook() {}
