import { readFileSync, writeFileSync } from 'node:fs';

const COMMAND = { type: 'command', command: 'true' };
const text = (change) => (file) => writeFileSync(file, change(readFileSync(file, 'utf8')));
const json = (change) => text((saved) => JSON.stringify(change(JSON.parse(saved)), null, 2));
const setting = (values) => json((all) => ({ ...all, ...values }));
const hook = (event, entry) =>
  json((all) => ({ ...all, hooks: { ...all.hooks, [event]: [...all.hooks[event], entry] } }));

const comment = text((saved) => `// Mine.\n${saved}`);
const trailingComma = text((saved) => saved.replace(/\s*\}\s*$/, ',\n}'));
const byteOrderMark = text((saved) => `\ufeff${saved}`);

/**
 * Edits to a connected agent's file of hooks, each with the warning that it earns, or none if the hooks still run.
 * `npm run test:agents` holds these verdicts against the real programs.
 */
export const SETTINGS_CASES = {
  'claude-code': [
    ['a trailing comma', trailingComma, /will not load .*settings\.json, because of the trailing comma on line \d+/],
    ['a comment', comment, /will not load .* the comment on line 1\./],
    [
      'a hook without its group before tools',
      hook('PreToolUse', COMMAND),
      /will not load .*"hooks\.PreToolUse\.1\.hooks"/,
    ],
    ['a rule that is no list', setting({ permissions: { allow: 'Bash' } }), /will not load .*"permissions\.allow"/],
    ['hooks switched off', setting({ disableAllHooks: true }), /"disableAllHooks"/],
    ['safe mode', setting({ env: { CLAUDE_CODE_SAFE_MODE: '1' } }), /"CLAUDE_CODE_SAFE_MODE"/],
    [
      'faults that it skips',
      (file) => [hook('Stop', COMMAND), setting({ mine: 1 }), byteOrderMark].forEach((edit) => edit(file)),
    ],
  ],
  codex: [
    ['a comment', comment, /will not load .* the comment on line 1\./],
    ['a byte-order mark', byteOrderMark, /will not load .* without a byte-order mark/],
    ['a field of its own', setting({ $schema: 'x' }), /will not load .*"\$schema"/],
    [
      'a timeout in quotes',
      hook('Stop', { hooks: [{ ...COMMAND, timeout: '5' }] }),
      /"hooks\.Stop\.1\.hooks\.0\.timeout"/,
    ],
    [
      'hooks changed since their approval',
      text((saved) => saved.replaceAll('"timeout": 10', '"timeout": 20')),
      /until you approve/,
    ],
    ['a hook without its group', hook('Stop', COMMAND)],
  ],
  gemini: [
    ['a trailing comma', trailingComma, /will not load .* the trailing comma/],
    ['the hooks disabled by name', setting({ hooksConfig: { disabled: ['waymark'] } }), /"hooksConfig\.disabled"/],
    ['a comment', comment],
  ],
};
