# shellcheck shell=bash
# Completion for ctfconvert, ctfmerge, ctfdump and ctfdiff. The options come from their --help.

_ctfkit() {
	local program=$1 word=$2 option=$3 choices=

	# The shell makes `=` a word of its own.
	if [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	case $option in
	--format | --layout) choices='gnu freebsd illumos' ;;
	--symtypetab) choices='auto indexed unindexed' ;;
	--share) choices='unconflicted duplicated' ;;
	--dwarf-reader) choices='auto libdwarf' ;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$program" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "${word#=}")
}

complete -o default -F _ctfkit ctfconvert ctfmerge ctfdump ctfdiff
