import { createInterface } from 'node:readline';
import { Help } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import { SETUP_STEPS, type SetupStep } from '../../../protocol/setup-steps';
import { SETUP_STEP_TITLES } from '../../../wording/setup';
import { indent, isInteractive, replaceControlCharacters } from '../terminal';

const MAX_COLUMNS = 100;

export const cancelled = () => new WaymarkError('cancelled', 'Cancelled. Nothing was changed.');

/** What set-up says and asks. No, Ctrl+C or the end of input at any question throws `cancelled`. */
export class SetupDialogue {
  private readonly output: NodeJS.WriteStream;

  /** With `assumeYes`, nothing is asked and every answer is yes. */
  constructor(
    readonly assumeYes: boolean,
    json: boolean,
  ) {
    this.output = assumeYes && !json ? process.stdout : process.stderr;
  }

  begin(step: SetupStep): void {
    this.print(`\n${SETUP_STEPS.indexOf(step) + 1}/${SETUP_STEPS.length} ${SETUP_STEP_TITLES[step]}`);
  }

  /** Prints text, wrapped to the terminal. Each line's continuation starts under its first word. */
  say(text: string, depth = 1): void {
    const width = this.output.isTTY ? Math.min(MAX_COLUMNS, this.output.columns || MAX_COLUMNS) : Infinity;
    for (const line of text.split('\n')) {
      const [lead = ''] = /^ *(?:- )?/.exec(line) ?? [];
      const margin = '  '.repeat(depth) + lead;
      const wrapped = new Help().boxWrap(line.slice(lead.length), width - margin.length - 1);
      this.print((margin + wrapped.replaceAll('\n', `\n${' '.repeat(margin.length)}`)).trimEnd());
    }
  }

  /** Prints lines that must not be wrapped. */
  show(lines: string): void {
    this.print(indent(lines));
  }

  print(text: string): void {
    this.output.write(`${replaceControlCharacters(text)}\n`);
  }

  async agree(question: string): Promise<void> {
    if (!this.assumeYes) await this.ask(`${question} [yes/no]`, { y: true, yes: true }, 'Answer yes or no.');
  }

  /** False if the step is to be skipped. Enter alone agrees to nothing, since it may have been pressed during a wait. */
  async offer(question: string): Promise<boolean> {
    const answers = { y: true, yes: true, s: false, skip: false };
    const hint = 'Answer yes, skip to go on without this, or no to cancel the whole set-up.';
    return this.assumeYes || this.ask(`${question} [yes/skip/no]`, answers, hint);
  }

  /** Asks for one of some values, which have been listed by number. Enter takes the first. */
  pick(question: string, values: string[]): Promise<string> {
    const answers = { ...Object.fromEntries(values.map((value, at) => [at + 1, value] as const)), '': values[0] };
    return this.ask(`${question} [1]`, answers, `Give a number from 1 to ${values.length}, or no to cancel.`);
  }

  private async ask<T>(question: string, answers: Record<string, T | undefined>, hint: string): Promise<T> {
    requireTerminal();
    const prompt = createInterface({
      input: process.stdin,
      output: process.stderr,
      prompt: `  ${replaceControlCharacters(question)} `,
    });
    try {
      prompt.prompt();
      for await (const line of prompt) {
        const word = line.trim().toLowerCase();
        if (word === 'n' || word === 'no') throw cancelled();
        const answer = Object.hasOwn(answers, word) ? answers[word] : undefined;
        if (answer !== undefined) return answer;
        this.say(hint);
        prompt.prompt();
      }
    } finally {
      prompt.close();
    }
    this.print('');
    throw cancelled();
  }
}

export function requireTerminal(): void {
  if (isInteractive()) return;
  throw new WaymarkError(
    'bad-usage',
    'Set-up has questions to ask, and there is no terminal. Nothing was changed. Agree with --yes, and name a distiller with --distiller, or see what it would do with --dry-run.',
  );
}
