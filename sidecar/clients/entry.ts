/** The `waymark` command. A hook runs on every prompt, so it is dispatched without loading the other commands. */
const [command, first] = process.argv.slice(2);

if (command === 'hook' && first !== '--help' && first !== '-h') void import('./hooks/main');
else void import('./cli/main');
