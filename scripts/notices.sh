#!/bin/bash
# The licences of statically linked dependencies must be distributed with the binary.
set -euo pipefail
notices=${1:?usage: notices.sh DIRECTORY}

vendor=$(mktemp -d)
trap 'rm -rf "$vendor"' EXIT
cargo vendor --locked --versioned-dirs --quiet "$vendor" >/dev/null
mkdir -p "$notices"
cargo tree --locked --edges normal --prefix none --format '{p} {l}' |
    grep -v '^toughnut' | sed 's/ (\*)$//' | sort -u >"$notices/LIST"
while read -r crate version _; do
    directory=$crate-${version#v}
    mkdir -p "$notices/$directory"
    (cd "$vendor/$directory" && find . -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' \)) |
        while read -r file; do
            cp "$vendor/$directory/$file" "$notices/$directory/$(tr / _ <<<"${file#./}")"
        done
done <"$notices/LIST"
