import type { Command } from 'commander';

/** Each script passes the words typed so far to `faultdrill __complete`, and falls back to file names. */
export const completionScripts = {
  bash: `_faultdrill() { COMPREPLY=($(faultdrill __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)); }
complete -o default -F _faultdrill faultdrill`,
  zsh: `#compdef faultdrill
_faultdrill() {
  local -a found
  found=(\${(f)"$(faultdrill __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _faultdrill ]]; then _faultdrill; else compdef _faultdrill faultdrill; fi`,
  fish: `function __faultdrill_complete
  set -l token (commandline -ct)
  set -l found (faultdrill __complete -- (commandline -opc)[2..] "$token" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path $token; end
end
complete -c faultdrill -f -a '(__faultdrill_complete)'`,
};

/** Returns the completions of the last word, from the program's own commands and options. */
export async function completions(
  program: Command,
  words: string[],
  scenarioIds: () => Promise<string[]>,
): Promise<string[]> {
  const [last = '', before] = words.toReversed();
  const command = program.commands.find((each) => words.slice(0, -1).includes(each.name())) ?? program;
  const option = command.options.find(({ long, short }) => before && [long, short].includes(before));
  const [argument] = command.registeredArguments;
  const candidates = async () => {
    if (option?.required) return option.argChoices ?? [];
    if (last.startsWith('-')) return command.options.flatMap(({ long, hidden }) => (hidden ? [] : (long ?? [])));
    if (command === program)
      return program
        .createHelp()
        .visibleCommands(program)
        .map((each) => each.name());
    return argument?.name() === 'scenario' ? scenarioIds() : (argument?.argChoices ?? []);
  };
  return (await candidates()).filter((word) => word.startsWith(last));
}
