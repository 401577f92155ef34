# shellcheck shell=bash
# Completion for gpumemtrace. Verbs, formats and options are read from its own --help.

_gpumemtrace() {
    local word=${COMP_WORDS[COMP_CWORD]} verb=${COMP_WORDS[1]} choices=
    local listed='s/^  \([a-z][a-z]*\)  .*/\1/p' options='s/^  \(-.,\)* *\(--[a-z-]*\).*/\2/p'
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n "$listed")
    elif [[ $word == -* ]]; then
        choices=$("$1" "$verb" --help 2>/dev/null | sed -n "$options")
    elif [[ $verb == export ]] && ((COMP_CWORD == 2)); then
        choices=$("$1" export --help | sed -n "$listed")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o bashdefault -o default -F _gpumemtrace gpumemtrace
