# Completion for bash, and for zsh after bashcompinit. Commands and options come from keel's own help.
_keel() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local program=${COMP_WORDS[0]} word help offers
  local -a command=()
  help=$("$program" --help 2>/dev/null)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _keel_commands "$help" | grep -qxF -e "$word" || break
    command+=("$word")
    help=$("$program" "${command[@]}" --help 2>/dev/null)
  done

  if [[ $current == -* ]]; then
    offers=$(grep -E '^  -' <<<"$help" | cut -d ' ' -f 3 | grep -oE -e '--[A-Za-z0-9-]+')
  elif [[ $previous == --?* ]]; then
    offers=$(grep -F -e "$previous " <<<"$help" | _keel_choices)
  else
    offers="$(_keel_commands "$help") $(grep -E '^  engine ' <<<"$help" | _keel_choices)"
  fi
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}

_keel_commands() { sed -n '/^subcommands:/I,$ s/^  \([a-z][a-z0-9-]*\) .*/\1/p' <<<"$1"; }
_keel_choices() { sed -n 's/.*{\([a-z0-9,]*\)}.*/\1/p' | tr , ' '; }

complete -o default -F _keel keel
