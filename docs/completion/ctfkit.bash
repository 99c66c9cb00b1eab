# shellcheck shell=bash
# Completion for ctfkit's programs. The options come from their --help.

_ctfkit() {
	local program=$1 word=$2 option=$3 choices=

	# The shell makes `=` a word of its own.
	if [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	case $option in
	--*format) choices='gnu freebsd netbsd illumos btf' ;;
	--layout) choices='gnu freebsd netbsd illumos' ;;
	--symtypetab) choices='auto indexed unindexed' ;;
	--share) choices='unconflicted duplicated' ;;
	--dwarf-reader) choices='auto libdwarf' ;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$program" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9_-]*\).*/\2/p')
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "${word#=}")
}

# From the compiler's name on, the line is that program's.
_ctfcc() {
	local at

	for ((at = 1; at < COMP_CWORD; at++)); do
		if [[ ${COMP_WORDS[at]} != [-=]* && ${COMP_WORDS[at - 1]} != = ]]; then
			return
		fi
	done
	if [[ $2 == [-=]* || $3 == = ]]; then
		_ctfkit "$@"
	else
		mapfile -t COMPREPLY < <(compgen -c -- "$2")
	fi
}

complete -o default -F _ctfkit ctfconvert ctfmerge ctfdump ctfdiff btfconvert ctf2dwarf
complete -o default -F _ctfcc ctfcc
