import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { DrillDirectory } from '../../cluster/home.ts';
import { binOf, drillVariables, shortCommands } from '../../drill/shell/wrappers.ts';
import { quote } from '../../util/quote.ts';

export interface Launch {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/**
 * How to start the user's shell so that its own start-up files run first and ours have the last word. The variables
 * are set again before every prompt, in case direnv or a later `source` changes them. Other shells get bash.
 */
export function launchOf(directory: DrillDirectory, title: string, shell = process.env.SHELL ?? ''): Launch {
  const folder = join(directory.path, 'shell');
  mkdirSync(folder, { recursive: true });
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const bin = binOf(directory);
  const variables = Object.entries(drillVariables(directory));
  const names = ['kubectl', 'faultdrill', ...shortCommands];
  // The label reaches the prompt as a variable's value, which is not expanded again.
  const label = `${directory.name === 'default' ? 'drill' : directory.name}: ${title}`.replace(
    /[^\p{L}\p{N} :,.'-]/gu,
    '',
  );
  const env = { FAULTDRILL_PROMPT: label };

  if (basename(shell) === 'fish') {
    const word = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
    const init = [
      'function __faultdrill --on-event fish_prompt',
      ...variables.map(([name, value]) => `set -gx ${name} ${word(value)}`),
      `test "$PATH[1]" = ${word(bin)}; or set -gx PATH ${word(bin)} $PATH`,
      ...names.map((name) => `functions --erase ${name}; abbr --erase ${name}`),
      'end; __faultdrill',
      'function fish_prompt; printf "(%s) %s> " $FAULTDRILL_PROMPT (basename $PWD); end',
    ];
    return { program: shell, args: ['--init-command', init.join('\n')], env };
  }

  const aim = (prompt: string) =>
    [
      '__faultdrill() {',
      '  local last=$?',
      `  unalias ${names.join(' ')} 2>/dev/null; unset -f ${names.join(' ')} 2>/dev/null`,
      `  case $PATH in ${quote(`${bin}:`)}*) ;; *) PATH=${quote(bin)}:$PATH ;; esac`,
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
      aim('PS1="($FAULTDRILL_PROMPT) %1~ %# "'),
    ];
    write('.zshrc', [...rc, 'precmd_functions+=(__faultdrill)', '__faultdrill', ''].join('\n'));
    return { program: shell, args: [], env: { ...env, ZDOTDIR: folder } };
  }

  const rc = write(
    'bashrc',
    [
      '[ -f ~/.bashrc ] && . ~/.bashrc',
      aim(`PS1='($FAULTDRILL_PROMPT) \\W \\$ '`),
      // Since 5.1 this may be an array, and ours must come after all of it.
      `if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then PROMPT_COMMAND+=(__faultdrill)`,
      `else PROMPT_COMMAND+=$'\\n__faultdrill'; fi`,
      '__faultdrill',
      '',
    ].join('\n'),
  );
  const program = basename(shell) === 'bash' ? shell : 'bash';
  return { program, args: ['--rcfile', rc], env };
}
