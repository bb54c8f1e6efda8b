#!/usr/bin/env bash
# Runs Windows Python under Wine, with this project installed: wine_python.sh -m pytest
# It needs wine, wine64 and micromamba. The first run fills .windows/, or the folder in $WINDOWS.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
windows=${WINDOWS:-$root/.windows}
python=$windows/python
export WINEPREFIX=$windows/wine WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
export LC_ALL=C.UTF-8  # Wine spells file names by the locale

if ! [ "$windows/installed" -nt "$root/pyproject.toml" ]; then
    [ -d "$python" ] || micromamba create -qy -p "$python" --platform win-64 -c conda-forge python=3.11
    python3 -m pip install --quiet --upgrade --target "$windows/uv" uv
    # Unlike pip, uv picks the dependencies of another platform. Wine 8 lacks a call of NumPy 2.
    "$windows/uv/bin/uv" pip install --quiet --target "$python/Lib/site-packages" \
        --python-platform windows --python-version 3.11 \
        -r "$root/pyproject.toml" --extra dev 'numpy<2' pip editables
    wine "$python/python.exe" -m pip install --quiet --no-index --no-deps --no-build-isolation \
        --no-warn-script-location --editable "Z:$root" </dev/null 2>&1 | cat
    touch "$windows/installed"
fi
# Wine cannot hand Python a file or a closed stream as its standard streams.
: | wine "$python/python.exe" "$@" 2>&1 | cat
