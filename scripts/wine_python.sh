#!/usr/bin/env bash
# Runs Python on a Japanese Windows under Wine, with this project installed: wine_python.sh -m pytest
# It needs micromamba, and Debian's wine, wine64, locales and binutils-mingw-w64-x86-64.
# The first run fills .windows/, or the folder in $WINDOWS.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
windows=${WINDOWS:-$root/.windows}
python=$windows/python
export WINEPREFIX=$windows/wine WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
unset PYTHONDONTWRITEBYTECODE

# Wine takes its code page, cp932, from the locale.
mkdir -p "$windows/locales"
[ -d "$windows/locales/ja_JP.UTF-8" ] || localedef -i ja_JP -f UTF-8 "$windows/locales/ja_JP.UTF-8"
# Python fails to start there unless its standard streams are pipes or a terminal.
in_wine() { : | env LOCPATH="$windows/locales" LC_ALL=ja_JP.UTF-8 wine "$@" 2>&1 | cat; }

if ! [ "$windows/installed" -nt "$root/pyproject.toml" ]; then
    [ -d "$python" ] || micromamba create -qy -p "$python" --platform win-64 -c conda-forge python=3.11
    python3 -m pip install --quiet --upgrade --target "$windows/uv" uv
    # Unlike pip, uv picks the dependencies of another platform. Wine 8 lacks a call of NumPy 2.
    "$windows/uv/bin/uv" pip install --quiet --target "$python/Lib/site-packages" \
        --python-platform windows --python-version 3.11 \
        -r "$root/pyproject.toml" --extra dev 'numpy<2' pip editables
    in_wine winecfg -v win10
    # Extensions in Rust ask for random bytes by a name that Wine 8 lacks.
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$windows/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$windows/random.def"
    rm -rf "$python"/Lib/site-packages/jp_enterprise_query*  # of an earlier version
    in_wine "$python/python.exe" -m pip install --quiet --no-index --no-deps --no-build-isolation \
        --no-warn-script-location --editable "Z:$root"
    # The network share \\server\share, for the tests.
    mkdir -p "$WINEPREFIX/dosdevices/unc/server/share"
    touch "$windows/installed"
fi
# Without the mount manager, which every stat asks, a command starts in half the time.
WINEDLLOVERRIDES=mountmgr.sys=d TEST_SHARE='\\server\share' in_wine "$python/python.exe" "$@"
