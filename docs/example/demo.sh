#!/bin/sh
# Adds CTF to the example, in the working folder, with the programs on the PATH.
set -eu

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

example=$(dirname "$0")
cp "$example"/*.[ch] .
show cc -g -c main.c trace.c
show ctfconvert --exclude-from-link main.o trace.o
show cc -o prog main.o trace.o
show ctfmerge --stats -o prog main.o trace.o
show ctfdump --symbol=server prog
show ctfdump --conflicts prog
