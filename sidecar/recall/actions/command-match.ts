/** Compares the commands that notes name with those in a shell line. */
import { commandSteps, CONTINUED_LINE } from '../../walker/episodes/shell-commands';
import { posixForm } from '../../text/windows-forms';

const SEARCHED_CHARS = 20_000;
const HEREDOC = /<<-?\s*(['"]?)(\w+)\1[^]*?(?:\n\s*\2\b|$)/g;
const QUOTED = /"(?:[^"\\]|\\[^])*"|'[^']*'/g;
/** Words before the program: settings of variables, the shell's keywords, and programs that only run another. */
const LEAD_IN =
  /^(?:[({] ?|\w+=\S* |(?:do|then|else|if|sudo|time|env|exec|nohup|xargs|timeout \S+|npx|bunx|pnpx|uvx|python3? -m|(?:uv|poetry|pipenv) run|(?:bundle|pnpm|npm) exec) (?:-\S+ )*)+/;
const INTERPRETER = /^(?:(?:ba|z)?sh|node|python3?) (?=[^-\s]\S*\.\w+(?: |$))/;
const RUN_SCRIPT = /^(npm|pnpm|yarn) run /;
/** Stands for any word, as in `pytest <file>`, or is a word that was cut short. */
const PLACEHOLDER = /^[<[{$]|\.\.\.$|…|\*|^[A-Z_]{3,}$|^--$/;

/** A command's program, without its folder, and then its arguments. */
export type CommandWords = readonly [program: string, ...args: string[]];

/** The commands that a shell line runs. Text that it only passes on, such as a commit message, holds none. */
export function commandsIn(line: string): CommandWords[] {
  const code = line
    .slice(0, SEARCHED_CHARS)
    .replace(HEREDOC, '')
    .replace(CONTINUED_LINE, ' ')
    .replace(QUOTED, (quoted) => quoted.slice(1, -1).replace(/[\s;&|<>]/g, '_'));
  return code
    .split(/\n|(?<!\|)\|(?!\|)/)
    .flatMap(commandSteps)
    .flatMap((step): CommandWords[] => {
      const [path = '', ...args] = posixForm(step)
        .replace(LEAD_IN, '')
        .replace(INTERPRETER, '')
        .replace(RUN_SCRIPT, '$1 ')
        .replace(/ ?\)+$/, '')
        .split(' ');
      const program = path.replace(/^.*[\\/]/, '');
      return /^\w/.test(program) ? [[program, ...args.map((word) => word.replace(/^\.\//, ''))]] : [];
    });
}

/** The commands that a note's words name, without their placeholders. A change of folder is no part of one. */
export function namedCommands(text: string): CommandWords[] {
  return commandsIn(text)
    .filter(([program]) => program !== 'cd')
    .map(([program, ...args]) => [program, ...args.filter((word) => !PLACEHOLDER.test(word))]);
}

/** Whether a command is the named one, perhaps with more arguments. */
export function isFormOf([program, ...args]: CommandWords, [namedProgram, ...namedArgs]: CommandWords): boolean {
  if (program !== namedProgram || !namedArgs.every((word) => args.includes(word))) return false;
  // Only options and their values may come before a subcommand, so that `npm help install` is no `npm install`.
  const [subcommand = '-'] = namedArgs;
  const before = subcommand.startsWith('-') ? [] : args.slice(0, args.indexOf(subcommand));
  return before.every((word, at) => word.startsWith('-') || before[at - 1]?.startsWith('-'));
}
