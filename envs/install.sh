#!/bin/sh
# Creates a virtual environment and installs into it at the pinned versions.
# Usage: sh envs/install.sh FOLDER REQUIREMENT...
set -eu
constraints="$(dirname "$0")/constraints.txt"
venv=$1
shift
PYTHON=${PYTHON:-python3}

if [ ! -x "$venv/bin/python" ]; then
    "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
        echo "wakescope needs Python 3.11 or later. Name one with: make setup PYTHON=python3.11" >&2
        exit 1
    }
    if command -v uv >/dev/null; then uv venv --quiet --seed --python "$PYTHON" "$venv"; else "$PYTHON" -m venv "$venv"; fi
fi

install() {
    if command -v uv >/dev/null; then
        # uv does not read pip's variables.
        for links in ${PIP_FIND_LINKS:-}; do set -- --find-links "$links" "$@"; done
        uv pip install --quiet --python "$venv/bin/python" "$@"
    else
        "$venv/bin/python" -m pip install --quiet "$@"
    fi
}

echo "Installing into $venv ..."
# On Linux the default torch brings 3 GB of CUDA libraries, which only a GPU can use.
if [ "$(uname -s)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then
    torch="$(grep '^torch==' "$constraints")+cpu"
    install --no-deps --no-index "$torch" 2>/dev/null ||
        install --no-deps --index-url https://download.pytorch.org/whl/cpu "$torch" ||
        echo "The CPU build of torch is out of reach, so the default build is used." >&2
fi
install --constraint "$constraints" "$@"
