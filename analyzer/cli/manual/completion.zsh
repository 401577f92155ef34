#compdef gpumemtrace
# Verbs, formats and options are read from the command's own --help.

local tool=${(Q)words[1]} listed='s/^  \([a-z][a-z]*\)   *\(.*\)/\1:\2/p'
local options='s/^  \(-.,\)* *\(--[a-z-]*\).*  \([^ ].*\)/\2:\3/p'
local -a choices

if ((CURRENT == 2)); then
    choices=(${(f)"$($tool --help | sed -n $listed)"})
    _describe verb choices
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($tool $words[2] --help 2>/dev/null | sed -n $options)"})
    _describe option choices
elif [[ $words[2] == export ]] && ((CURRENT == 3)); then
    choices=(${(f)"$($tool export --help | sed -n $listed)"})
    _describe format choices
else
    _files
fi
