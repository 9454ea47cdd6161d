import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { DrillDirectory } from '../../cluster/home.ts';
import { markFormat } from '../../drill/commands/transcript.ts';
import { promptFile } from '../../drill/shell/prompt.ts';
import { bashCompletion, bashMarks } from '../../drill/shell/scripts.ts';
import { binOf, drillVariables, shellCommands as names } from '../../drill/shell/wrappers.ts';
import { quote } from '../../util/quote.ts';

export interface ShellCommand {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/**
 * Writes startup files, and returns the command that starts the user's shell with them. The user's own startup files
 * run first, so the drill's settings override theirs. The drill's variables are set again before every prompt, in case
 * direnv or a later `source` changes them. If the user's shell is not bash, zsh or fish, the command starts bash.
 */
export function shellCommand(directory: DrillDirectory, shell = process.env.SHELL ?? ''): ShellCommand {
  const folder = join(directory.path, 'shell');
  mkdirSync(folder, { recursive: true });
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const bin = binOf(directory);
  const variables = Object.entries(drillVariables(directory));
  const label = promptFile(directory);

  if (basename(shell) === 'fish') {
    const fishQuote = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
    const init = [
      'function __faultdrill --on-event fish_prompt',
      ...variables.map(([name, value]) => `set -gx ${name} ${fishQuote(value)}`),
      `test "$PATH[1]" = ${fishQuote(bin)}; or set -gx PATH ${fishQuote(bin)} $PATH`,
      ...names.map((name) => `functions --erase ${name}; abbr --erase ${name}`),
      'end; __faultdrill',
      `function fish_prompt; printf "(%s) %s> " (cat ${fishQuote(label)} 2>/dev/null; or echo no drill) (basename $PWD); end`,
      `function __faultdrill_start --on-event fish_preexec; printf '${markFormat}' "$argv"; end`,
      `function __faultdrill_end --on-event fish_postexec; printf '${markFormat}' ''; end`,
      'kubectl completion fish | source',
      'complete --command k --erase; complete --command k --wraps kubectl',
      'complete --command debug --wraps "kubectl logs"',
    ];
    return { program: shell, args: ['--init-command', init.join('\n')], env: {} };
  }

  const promptHook = (prompt: string) =>
    [
      '__faultdrill() {',
      '  local last=$?',
      `  unalias ${names.join(' ')} 2>/dev/null; unset -f ${names.join(' ')} 2>/dev/null`,
      `  case $PATH in ${quote(`${bin}:`)}*) ;; *) PATH=${quote(bin)}:$PATH ;; esac`,
      // The prompt reads the label from a variable, so the shell does not expand the label's text.
      `  read -r FAULTDRILL_PROMPT 2>/dev/null <${quote(label)} || FAULTDRILL_PROMPT='no drill'`,
      `  ${prompt}`,
      ...variables.map(([name, value]) => `  export ${name}=${quote(value)} 2>/dev/null`),
      '  return $last',
      '}',
    ].join('\n');

  if (basename(shell) === 'zsh') {
    write(
      '.zshenv',
      `ZDOTDIR=${quote(process.env.ZDOTDIR || homedir())}\n[ -f "$ZDOTDIR/.zshenv" ] && . "$ZDOTDIR/.zshenv"\n__faultdrill_home=$ZDOTDIR\nZDOTDIR=${quote(folder)}\n`,
    );
    const rc = [
      'ZDOTDIR=$__faultdrill_home',
      '[ -f "$ZDOTDIR/.zshrc" ] && . "$ZDOTDIR/.zshrc"',
      promptHook('PS1="($FAULTDRILL_PROMPT) %1~ %# "'),
    ];
    const completion = [
      '(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i -D }',
      'source <(kubectl completion zsh)',
      '__faultdrill_debug() { words[1]=(kubectl logs); (( CURRENT += 1 )); _kubectl }',
      'compdef _kubectl kubectl k; compdef __faultdrill_debug debug',
    ];
    const marks = [
      `__faultdrill_start() { printf '${markFormat}' "$1" }; preexec_functions+=(__faultdrill_start)`,
      `__faultdrill_end() { printf '${markFormat}' '' }; precmd_functions=(__faultdrill_end $precmd_functions)`,
    ];
    write(
      '.zshrc',
      [...rc, ...marks, 'precmd_functions+=(__faultdrill)', '__faultdrill', ...completion, ''].join('\n'),
    );
    return { program: shell, args: [], env: { ZDOTDIR: folder } };
  }

  const rc = write(
    'bashrc',
    [
      '[ -f ~/.bashrc ] && . ~/.bashrc',
      promptHook(`PS1='($FAULTDRILL_PROMPT) \\W \\$ '`),
      // Since bash 5.1, PROMPT_COMMAND may be an array. The drill's hook must run last in both forms.
      `if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then PROMPT_COMMAND+=(__faultdrill)`,
      `else PROMPT_COMMAND+=$'\\n__faultdrill'; fi`,
      '__faultdrill',
      bashMarks(),
      bashCompletion(),
    ].join('\n'),
  );
  const program = basename(shell) === 'bash' ? shell : 'bash';
  return { program, args: ['--rcfile', rc], env: {} };
}
