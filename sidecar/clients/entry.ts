/** The `waymark` command. A hook runs on every prompt, so it is sent on before the other commands are loaded. */
const [command, first] = process.argv.slice(2);

if (command === 'hook' && first !== '--help' && first !== '-h') void import('./hooks/main');
else void import('./cli/main');
