# Marks the start and the end of each command in the terminal's output, for the debrief. The start has the command line.
__faultdrill_start() {
  local line
  line=$(HISTTIMEFORMAT= builtin history 1)
  # A line that the history leaves out is marked without its text.
  [[ $line =~ ^\ *([0-9]+)\*?\ +(.*) ]] && [ "${BASH_REMATCH[1]}" != "$__faultdrill_last" ] && line=${BASH_REMATCH[2]} || line='(not in the history)'
  printf '\033]7717;%s\007' "${line//[$'\a\e']/}"
}
__faultdrill_end() {
  local last=$?
  [[ $(HISTTIMEFORMAT= builtin history 1) =~ ^\ *([0-9]+) ]] && __faultdrill_last=${BASH_REMATCH[1]}
  printf '\033]7717;\007'
  return $last
}
# A repeat would not get a number of its own.
HISTCONTROL=${HISTCONTROL/ignoreboth/ignorespace} HISTCONTROL=${HISTCONTROL//ignoredups/} HISTCONTROL=${HISTCONTROL//erasedups/}
PS0+='$(__faultdrill_start)'
if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then PROMPT_COMMAND=(__faultdrill_end "${PROMPT_COMMAND[@]}")
else PROMPT_COMMAND="__faultdrill_end"$'\n'$PROMPT_COMMAND; fi
