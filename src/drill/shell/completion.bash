# kubectl's own completion script needs the bash-completion package, so this calls `kubectl __complete` directly.
__faultdrill_kubectl() {
  local words line=${COMP_LINE:0:COMP_POINT} found
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  # bash also splits a word at = and :, and replaces only the last part.
  local last=${words[${#words[@]} - 1]}
  local before=${last%"$2"}
  [[ $1 == debug ]] && words=(kubectl logs "${words[@]:1}")
  COMPREPLY=()
  # The requests of a completion show the player only names.
  [[ $PS0 == *__faultdrill_start* ]] && printf '\033]7717;kubectl __complete\007'
  while read -r found; do
    COMPREPLY+=("${found#"$before"}")
  done < <(command kubectl __complete "${words[@]:1}" 2>/dev/null | cut -f1 | grep -v '^:')
  [[ $PS0 == *__faultdrill_start* ]] && printf '\033]7717;\007'
  [[ ${COMPREPLY[0]} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F __faultdrill_kubectl kubectl k debug
