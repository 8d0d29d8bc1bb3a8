#!/bin/bash
# Builds the Python wheel, installs it in a new environment outside the checkout, and tests it.
# The argument is Cargo's profile, by default dev.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
"${PYTHON:-python3}" -m venv "$directory"
"$directory/bin/pip" wheel --quiet --wheel-dir "$directory" --config-settings "profile=${1:-dev}" ./python
"$directory/bin/pip" install --quiet --no-compile "$directory"/toughnut-*-abi3-*manylinux*.whl \
    --requirement python/tests/requirements.txt
tests=$PWD/python/tests
cd "$directory"
bin/python -B -m pytest --quiet -p no:cacheprovider "$tests"
