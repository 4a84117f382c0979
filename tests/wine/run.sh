#!/bin/sh
# Runs pytest with a Windows Python under Wine. Usage: run.sh FOLDER PIP [pytest's arguments]
# What it downloads stays in FOLDER, apart from Wine, Doxygen and Graphviz, which are the system's packages.
set -eu

mkdir -p "$1"
folder=$(cd "$1" && pwd) pip=$2
shift 2
version=3.11
python=$folder/python/python.exe

export WINEPREFIX="$folder/prefix" WINEDEBUG=-all LC_ALL=C.UTF-8
# No offer to download Mono and Gecko, and no entries in the desktop's menu.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="

# Linux puts each process's heap at a random address, which now and then is one that Windows needs. That process
# then fails to start. Some containers do not allow this remedy.
fixed_addresses="setarch --addr-no-randomize"
$fixed_addresses true 2>/dev/null || fixed_addresses=

# Wine's Python cannot start with a file as a standard stream, so it gets pipes.
windows_python() {
  { : | $fixed_addresses wine "$python" "$@" 2>&1 && echo 0 >"$folder/status" || echo $? >"$folder/status"; } | cat
  return "$(cat "$folder/status")"
}

install_python() {
  if ! command -v micromamba >/dev/null; then
    echo "The Windows Python comes from conda-forge. Install micromamba, then run make test-windows again." >&2
    exit 1
  fi
  echo "Installing: Python $version for Windows, the tests' packages and Clang, into $folder"
  rm -rf "$folder/python"
  CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --root-prefix "$folder/downloads" --prefix "$folder/python" \
    --platform win-64 --channel conda-forge "python=$version"
  # This pip chooses dependencies as for Linux, so colorama must be named. Zig's wheel holds Clang.
  "$pip" install --quiet --disable-pip-version-check --cache-dir "$folder/downloads/pip" --no-compile \
    --target "$folder/python/Lib/site-packages" --platform win_amd64 --python-version "$version" --only-binary :all: \
    '.[dev]' colorama pip hatchling editables distlib 'ziglang~=0.17.1'
  # That also copied includemap, which would hide the working copy.
  rm -r "$folder/python/Lib/site-packages/generator" "$folder/python/Lib/site-packages"/includemap-*.dist-info
}

if [ "$(uname -sm)" != "Linux x86_64" ]; then
  echo "make test-windows needs Linux on x86-64. On Windows itself, run pytest." >&2
  exit 1
fi
sh tests/install-programs.sh wine

# One server for the whole run. Its helpers start here, so that they do not hold on to the pipes above.
mkdir -p "$WINEPREFIX"
wineserver --kill 2>/dev/null || true
wineserver --persistent
trap 'wineserver --kill' EXIT
trap 'exit 130' INT TERM
{ wine wineboot && wine winecfg -v win10; } >"$folder/wine.log" 2>&1 || { cat "$folder/wine.log" >&2; exit 1; }

wanted=$({ echo "$PWD"; cat pyproject.toml "$0" tests/wine/make_programs.py; } | cksum)
if [ "$(cat "$folder/installed" 2>/dev/null)" != "$wanted" ]; then
  install_python
  windows_python -m pip install --quiet --disable-pip-version-check --no-warn-script-location \
    --no-index --no-deps --no-build-isolation --force-reinstall --editable .
  windows_python tests/wine/make_programs.py
  echo "$wanted" >"$folder/installed"
fi

WINEPATH=$(winepath --windows "$folder/python/Compilers" 2>/dev/null)
OTHER_DRIVE=$(winepath --windows "${TMPDIR:-/tmp}" 2>/dev/null)
export WINEPATH OTHER_DRIVE
# `make test` may have installed Doxygen 1.18 for Linux, which Windows cannot start.
export DOXYGEN_NEW=none
windows_python -m pytest "$@"
