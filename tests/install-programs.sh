#!/bin/sh
# Installs the programs that the tests run or, without the right to, names them.
set -eu

missing=""
command -v doxygen >/dev/null || missing="$missing doxygen"
command -v dot >/dev/null || missing="$missing graphviz"
command -v git >/dev/null || missing="$missing git"
[ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
  command -v google-chrome >/dev/null || missing="$missing chromium"
# Only Debian and its relatives package this theme. Elsewhere its one test is skipped.
optional=""
[ -d /usr/share/doxygen-awesome-css ] || optional=" doxygen-awesome-css"

if [ "$(id -u)" = 0 ]; then as_root=""; elif sudo -n true 2>/dev/null; then as_root="sudo"; else as_root="no"; fi

if [ -n "$missing$optional" ] && [ "$as_root" != no ] && command -v apt-get >/dev/null; then
  echo "Installing:$missing$optional"
  $as_root apt-get update -qq
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $missing $optional fonts-dejavu-core >/dev/null
elif [ -n "$missing" ]; then
  echo "The tests need these programs:$missing. Install them, then run make test again." >&2
  exit 1
fi

# Without these, the tests use recorded output of Doxygen 1.18 and skip the workflow check.
if [ ! -x .venv/programs/bin/actionlint ] && command -v micromamba >/dev/null; then
  echo "Installing: Doxygen 1.18 and actionlint, into .venv/programs"
  micromamba create --quiet --yes --prefix "$PWD/.venv/programs" --channel conda-forge doxygen=1.18.0 actionlint ||
    echo "That failed; going on without them." >&2
fi
