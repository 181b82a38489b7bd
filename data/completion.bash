# Bash completion for drawtime. Commands, options and their choices are read from its --help.
# shellcheck shell=bash disable=SC2034,SC2154 # bash-completion's functions share these variables

_drawtime_ask() {
    local program=${words[0]}
    LC_ALL=C "${program/#\~/$HOME}" "$@" 2>/dev/null
}

# Each line of the argument is a candidate. They stay text, which "compgen -W" would expand.
_drawtime_offer() {
    local line
    while IFS= read -r line; do
        [[ $line && $line == "$cur"* ]] && COMPREPLY+=("$line")
    done <<<"$1"
}

_drawtime_offer_processes() {
    _drawtime_offer "$(_drawtime_ask list --json |
        sed -En "s/^ *\"($1)\" : \"?([[:alnum:]._+-]+)\"?,\$/\\2/p")"
}

_drawtime_offer_counters() {
    local earlier=${cur%"${cur##*,}"}
    local cur=${cur##*,}
    _drawtime_offer "$(_drawtime_ask counters --json | sed -n 's/^ *"id" : "\(.*\)",$/\1/p')"
    COMPREPLY=("${COMPREPLY[@]/#/"$earlier"}")
}

# For a text that ends in "a, b or c" or "a, b, c".
_drawtime_offer_choices() {
    local list='[a-z]+((,| or) [a-z]+){2,}$'
    [[ ${1/ (*)/} =~ $list ]] || return
    local choices=${BASH_REMATCH[0]/ or /, }
    _drawtime_offer "${choices//, /$'\n'}"
}

# Takes the option's line of the help.
_drawtime_offer_values() {
    local placeholder=${1#*=}
    case ${placeholder%% *} in
    FILE | SESSION) _filedir ;;
    *HOST) _known_hosts_real -a -- "$cur" ;;
    PID) _drawtime_offer_processes pid ;;
    ID,...) _drawtime_offer_counters ;;
    *) _drawtime_offer_choices "$1" ;;
    esac
}

# Takes the command's line of the help, and how many such words there are already.
_drawtime_offer_parameters() {
    case $1 in
    *' FILE '*) (($2)) || _filedir ;;
    *' BASELINE '*) _filedir ;;
    *' [ID...] '*) _drawtime_offer_counters ;;
    *' PID|NAME '*) (($2)) || _drawtime_offer_processes 'pid|name' ;;
    *' [on|off] '*) (($2)) || _drawtime_offer $'on\noff' ;;
    *) (($2)) || _drawtime_offer_choices "$1" ;;
    esac
}

_drawtime() {
    local cur prev words cword split
    _init_completion -s -n : || return

    local commands usage
    commands=$(_drawtime_ask --help)
    if ((cword == 1)); then
        _drawtime_offer "$(awk '/^  drawtime [a-z-]/ { print $2 }' <<<"$commands")"
        _drawtime_offer --help
        ((${#COMPREPLY[@]})) || _filedir
        return
    fi
    if ! usage=$(grep -F -- "  drawtime ${words[1]} " <<<"$commands"); then
        _filedir
        return
    fi

    local options i given=0 ended=0 wants_value=
    options=$(_drawtime_ask "${words[1]}" --help | grep '^  -')
    for ((i = 2; i <= cword; i++)); do
        if [[ $wants_value ]]; then
            ((i == cword)) || wants_value=
        elif ((!ended)) && [[ ${words[i]} == -* ]]; then
            [[ ${words[i]} == -- ]] && ((i < cword)) && ended=1 && continue
            if ((i < cword)); then
                wants_value=$(grep -F -e "  ${words[i]}, " -e " ${words[i]}=" <<<"$options" | grep '=')
            elif [[ $split == true || $split == set ]]; then
                wants_value=$(grep -F -- " $prev=" <<<"$options")
            else
                _drawtime_offer "$(grep -oE -- '^  (-., )?--[a-z-]+' <<<"$options" | sed 's/.* //')"
                return
            fi
        elif [[ $usage == *' PROGRAM '* ]]; then
            # It counts in COMP_WORDS, where "--mode=frame" is three words.
            local before offset=0
            printf -v before %s "${words[@]:0:i}"
            while [[ $before ]] && ((offset < COMP_CWORD)); do
                before=${before#"${COMP_WORDS[offset++]}"}
            done
            _command_offset "$offset"
            return
        elif ((i < cword)); then
            ((given++))
        fi
    done

    if [[ $wants_value ]]; then
        _drawtime_offer_values "$wants_value"
    else
        _drawtime_offer_parameters "$usage" "$given"
    fi
} && complete -F _drawtime drawtime
