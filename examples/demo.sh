#!/bin/sh
# demo.sh BUILD: what `make demo` shows.
set -eu
build=$1

show() {
    printf '\n# %s\n$ perfwrap' "$1"
    shift
    printf ' %s' "$@"
    echo
    "$build/perfwrap" "$@" 2>&1
}

show "A marked program: the cost of sorting one number, without the set-up" \
    -r 3 -o "$build/demo.json" -- "$build/examples/sort"

show "An unmodified program: the cost of sorting one line" \
    -w 1 -r 5 --ops "$(wc -l <README.md)" -- sort -o /dev/null README.md

if command -v valgrind >/dev/null; then
    # The gate is meant to fail.
    show "A small regression, found from one simulated run of each version" compare --simulate \
        --hot -c "$build/examples/count_words-base" -c "$build/examples/count_words-new" ||
        [ $? = 1 ]
else
    printf '\n# The example of --simulate needs Valgrind, and there is none.\n'
fi

if command -v javac >/dev/null; then
    show "A JVM, clipped by time: one second of its steady state" \
        --delay 1s --length 1s -- java examples/jvm/Hash.java
else
    printf '\n# The JVM example needs a JDK, and there is none.\n'
fi
