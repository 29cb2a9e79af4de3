// Stands in for Claude Code, whose Windows build does not start under Wine 8. It answers as that does with
// `--output-format stream-json`, and writes down how it was started.
const { appendFileSync } = process.getBuiltinModule('node:fs');
const { createInterface } = process.getBuiltinModule('node:readline');
const { argv, env, execPath, pid } = process;
const send = (event) => console.log(JSON.stringify(event));

if (argv.includes('--version')) console.log('99.0.0 (Claude Code)');
else {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { type, message } = JSON.parse(line);
    if (type === 'control_request') {
      send({ type: 'control_response', response: { response: { account: { subscriptionType: 'Max' } } } });
      return;
    }
    appendFileSync(`${env.USERPROFILE}\\calls.jsonl`, `${JSON.stringify({ argv, env, execPath, pid })}\n`);
    if (message.content.includes('Hang')) setInterval(() => {}, 1000);
    else {
      const notes = [{ name: 'queue', kind: 'decision', body: 'Crème orders go through NATS.' }];
      send({ type: 'result', is_error: false, result: JSON.stringify({ notes }) });
    }
  });
}
