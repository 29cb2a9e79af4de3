export async function store() {}
