/** Respells what is written on Windows, so that the rules for POSIX paths and commands cover it too. */

/** It must end as a file or a folder does, since `App\Models` is a namespace in PHP. */
const BACKSLASHED_PATH = /(?<![\w.*\\-])(?:[\w.*-]+\\)+(?:[\w.*-]*\.[a-z][a-z\d]{0,4}\b|(?![\w.*\\-]*\w))/g;

/** For each POSIX program, the commands of PowerShell and cmd that do its job. */
const EQUIVALENTS = Object.entries({
  cat: /^(?:get-content|gc|type)$/i,
  ls: /^(?:get-childitem|gci|dir)$/i,
  grep: /^(?:select-string|sls|findstr)$/i,
  rm: /^(?:remove-item|del|rd)$/i,
  cd: /^(?:(?:set|push|pop)-location|sl|chdir)$/i,
  cp: /^(?:copy-item|x?copy)$/i,
  mv: /^(?:(?:move|rename)-item|move|ren)$/i,
  kill: /^(?:stop-process|taskkill)$/i,
  which: /^where$/i,
});
const SETS_VARIABLE = /^(?:\$env:|set "?)(?=\w+ ?=)/i;
/** PowerShell's call operator, an assignment of the output, or a parenthesis around a cmdlet. */
const BEFORE_PROGRAM = /^(?:& |\$\w+ ?= ?)?(?:\((?=[A-Z][a-z]+-))?/;

/** Gives the relative paths in some prose forward slashes. */
export function withSlashedPaths(text: string): string {
  return text.includes('\\') ? text.replace(BACKSLASHED_PATH, (path) => path.replaceAll('\\', '/')) : text;
}

/** One command of PowerShell or cmd as its POSIX counterpart. The result is for matching, and may not run. */
export function posixForm(command: string): string {
  if (SETS_VARIABLE.test(command)) return command.replace(SETS_VARIABLE, 'export ');
  return command
    .replace(BEFORE_PROGRAM, '')
    .replace(/(?<=[\w.:])\\(?=[\w.*])/g, '/')
    .replace(/^\S+/, (word) => {
      const program = word.replace(/\.(?:exe|cmd|bat)$/i, '');
      return EQUIVALENTS.find(([, names]) => names.test(program))?.[0] ?? program;
    });
}
